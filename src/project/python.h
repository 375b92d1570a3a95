/* Definitions made by Python files. The host's "load" operation imports them afresh:
 *
 *   {files: [relative paths], model_paths: [...]} ->
 *   {models:  [{name, file, line, config: {the decorator's keys, as given},
 *               sql}                                                       for a ModelDef, or
 *               function: token, source, source_digest, parameters: [names],
 *               helpers: [{label, digest}], reads_outside}],
 *    checks:  [{name, model, severity, file, line, function: token, source_digest}],
 *    streams: [{name, file, line, config: {schema, idempotency_key, ...}}]}
 *
 * Python judges none of the keys: they meet the same validator as a SQL file's header. A token
 * stays valid after later loads. */
#ifndef IL_PROJECT_PYTHON_H
#define IL_PROJECT_PYTHON_H

#include "project/loading.h"

/* Adds the files' definitions and streams, and gives each check to its model's definition. False if
 * the files could not be imported. */
bool il_read_python(il_loading *loading, const il_host *host, il_strings files);

/* Matches the function's parameters to the model's dependencies. With infer_python_dependencies,
 * those that name other models are added to them. */
void il_link_parameters(il_loading *loading, il_model *model);

#endif
