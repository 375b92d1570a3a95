/* Parts that several operations' result shapes share. */
#ifndef IL_OPS_SHAPES_H
#define IL_OPS_SHAPES_H

#define IL_PLAN_SHAPE                                                                              \
    "{environment: string, digest: string, needs_force: boolean, transfers: array,"                \
    " changes: [{name: string, change_type: string, category: string or null, reused: boolean,"    \
    " previous_fingerprint: string or null, new_fingerprint: string or null}]}"
#define IL_DEPLOYMENT_SHAPE                                                                        \
    "{environment: string, run: integer, status: string, built: [string], reused: [string],"       \
    " published: boolean, promoted: integer, rows: object, timings: object, plan: " IL_PLAN_SHAPE  \
    "}"
#define IL_CHECK_FIELDS "model: string, name: string, type: string, severity: string"
#define IL_KEY_FIELDS "name: string, scopes: [string], created_at: string"

#endif
