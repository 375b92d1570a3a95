/* Relative paths, for a project whose root is not the working directory. DuckDB can be told where
 * else to look for a file, but looks in the working directory first, and DuckLake only there. What
 * could therefore reach the wrong file is refused. With the root at IL_HERE these do nothing. */
#ifndef IL_ENGINE_DUCKDB_PATHS_H
#define IL_ENGINE_DUCKDB_PATHS_H

#include "engine/backend.h"

/* The file of a database's address, with or without "ducklake:", as the process can open it. */
const char *il_duckdb_address(const il_database *database, const char *address);
/* Has DuckDB look under the root, and vets the views that the warehouse has. */
il_status il_duckdb_search_root(il_connection *connection, il_error *err);
/* Refuses a statement that may read a file of the working directory in place of the project's. */
il_status il_duckdb_vet_paths(const il_database *database, const il_sql *sql, il_error *err);
/* Refuses a lake that keeps its data files at a relative path, which may be NULL. */
il_status il_duckdb_vet_data_path(const il_database *database, const char *path, il_error *err);
/* The same for the path that an attached lake has stored. */
il_status il_duckdb_vet_lake(il_connection *connection, const char *alias, il_error *err);

#endif
