#include "engine/sql/advice.h"

#include "engine/sql/modules.h"
#include "engine/sql/script.h"

enum { MAX_SUGGESTIONS = 3, MAX_NAME_BYTES = 64 };

// Functions that return tables are modules to SQLite.
static const char ALL_TABLES[] =
    "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') "
    "UNION SELECT name FROM pragma_module_list WHERE name NOT GLOB 'pragma_*' AND name NOT GLOB 'trace_*' ORDER BY 1";

// The name after a message's `start`, or empty if it is another message.
static tc_str unknown_name(const char *message, const char *start) {
  tc_str name = tc_str_of(message);
  if (!tc_str_starts_with(name, tc_str_of(start))) return TC_STR("");
  name = tc_str_skip(name, strlen(start));
  return tc_str_starts_with(name, TC_STR("main.")) ? tc_str_skip(name, strlen("main.")) : name;
}

// SQLite gives no place for an unknown table. The statement may not mention it, if it is inside a view.
static const char *find_name(const char *statement, tc_str name) {
  const char *end = tc_sql_find(statement, ";");
  for (const char *rest = statement; rest < end;) {
    tc_str token = tc_sql_take_token(&rest);
    if (tc_sql_same_name(tc_sql_name(token), name) && *rest != '.') return (const char *)token.data;
  }
  return statement;
}

// A column counts characters.
static void append_position(sqlite3_str *text, const char *script, const char *place) {
  int line = 1, column = 1;
  for (const char *at = script; at < place; at++) {
    bool continues_character = (*at & 0xc0) == 0x80;
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + !continues_character;
  }
  sqlite3_str_appendf(text, " (line %d, column %d)", line, column);
}

// How many letters must be added, removed or changed. Neither name is longer than MAX_NAME_BYTES.
static size_t edit_distance(tc_str from, tc_str to) {
  // For each start of `to`, its distance from the part of `from` that has been read.
  size_t distances[MAX_NAME_BYTES + 1] = {0};
  for (size_t length = 0; length <= to.size; length++) distances[length] = length;
  for (size_t read = 0; read < from.size; read++) {
    size_t without_both = distances[0]++;
    for (size_t length = 1; length <= to.size; length++) {
      bool differs = !tc_sql_same_name((tc_str){from.data + read, 1}, (tc_str){to.data + length - 1, 1});
      size_t by_changing = without_both + differs;
      size_t by_adding_or_removing = TC_MIN(distances[length - 1], distances[length]) + 1;
      without_both = distances[length];
      distances[length] = TC_MIN(by_changing, by_adding_or_removing);
    }
  }
  return distances[to.size];
}

// Names that are a few edits away come first, and then those that contain the unknown one.
static void append_nearest_tables(sqlite3_str *text, sqlite3 *db, tc_str name) {
  sqlite3_stmt *tables = NULL;
  if (name.size > MAX_NAME_BYTES || sqlite3_prepare_v2(db, ALL_TABLES, -1, &tables, NULL) != SQLITE_OK) return;
  size_t max_edits = (name.size + 2) / 3;
  int count = 0;
  for (size_t rank = 1; rank <= max_edits + 1; rank++, sqlite3_reset(tables)) {
    while (count < MAX_SUGGESTIONS && sqlite3_step(tables) == SQLITE_ROW) {
      tc_str table = {sqlite3_column_text(tables, 0), 0};
      table.size = (size_t)sqlite3_column_bytes(tables, 0);
      if (!table.data || table.size > MAX_NAME_BYTES) continue;
      size_t distance = edit_distance(name, table);
      bool contains_name = name.size >= 4 && tc_str_search(table, name) < table.size;
      if (rank <= max_edits ? distance != rank : distance <= max_edits || !contains_name) continue;
      sqlite3_str_appendf(text, "%s%.*s", count++ ? ", " : ". Nearest names: ", TC_STR_ARG(table));
    }
  }
  sqlite3_finalize(tables);
}

char *tc_sql_advise(const tc_database *database, const char *script, const tc_sql_error *error) {
  tc_str table = unknown_name(error->message, "no such table: ");
  tc_str name = table.size ? table : unknown_name(error->message, "no such function: ");
  if (!name.size) name = unknown_name(error->message, "no such macro: ");
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendall(text, error->message);
  if (error->place) append_position(text, script, name.size ? find_name(error->place, name) : error->place);
  const char *module = name.size ? tc_module_defining(database, name) : NULL;
  if (module) {
    sqlite3_str_appendf(text, ". It comes with INCLUDE PERFETTO MODULE %s", module);
  } else if (table.size) {
    append_nearest_tables(text, database->db, table);
  }
  return sqlite3_str_finish(text);
}
