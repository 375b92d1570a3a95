/* Definitions made by Python files. The host's "load" operation imports them afresh:
 *
 *   {files: [relative paths], model_paths: [...]} ->
 *   {models:  [{name, file, line, config: {the decorator's keys, as given},
 *               sql}                                                       for a ModelDef, or
 *               function: token, source, source_digest, parameters: [names],
 *               helpers: [{label, digest}]}],
 *    checks:  [{name, model, severity, file, line, function: token, source_digest}],
 *    streams: [{name, file, line, config: {schema, idempotency_key, ...}}]}
 *
 * Python judges none of the keys: they meet the same validator as a SQL file's header. A token
 * stays valid after later loads. */
#ifndef IL_PROJECT_PYTHON_H
#define IL_PROJECT_PYTHON_H

#endif
