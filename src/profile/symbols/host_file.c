#include "profile/symbols/host_file.h"

#include "profile/text.h"

enum { TEXT_CHUNK_BYTES = 256 << 10 };

// Offsets travel as JSON numbers, and no file is this long.
static const uint64_t MAX_OFFSET = (uint64_t)1 << 48;

cJSON *tc_ask(tc_env *env, const char *kind) {
  env->message = cJSON_CreateObject();
  cJSON_AddStringToObject(env->message, "kind", kind);
  return env->message;
}

const char *tc_text_member(const cJSON *object, const char *key) {
  const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
  return text ? text : "";
}

uint64_t tc_number_member(const cJSON *object, const char *key) {
  int64_t value = 0;
  return tc_option_item_int(cJSON_GetObjectItemCaseSensitive(object, key), &value) ? (uint64_t)value : 0;
}

void tc_host_file_forget(tc_host_file *file) {
  tc_arena_reset(file->env->ctx, &file->arena);
  file->pieces.count = 0;
}

void tc_host_file_open(tc_host_file *file, tc_env *env, const char *list, uint32_t index) {
  *file = (tc_host_file){env, list, index, .arena = file->arena, .pieces = file->pieces};
  tc_host_file_forget(file);
}

static void ask_for(tc_host_file *file, uint64_t offset, size_t size) {
  cJSON *question = tc_ask(file->env, "read");
  cJSON_AddStringToObject(question, "list", file->list);
  cJSON_AddNumberToObject(question, "index", file->index);
  cJSON_AddNumberToObject(question, "offset", (double)offset);
  cJSON_AddNumberToObject(question, "size", (double)size);
  file->asked = (tc_file_piece){offset, size};
  file->is_asking = true;
}

void tc_host_file_resume(tc_host_file *file) {
  if (!file->is_asking) return;
  file->is_asking = false;
  tc_ctx *ctx = file->env->ctx;
  tc_str answer = tc_buf_view(&file->env->answer);
  if (!file->text) {
    file->asked.bytes = tc_arena_copy(ctx, &file->arena, answer);
    TC_VEC_PUSH(ctx, &file->pieces, file->asked);
    return;
  }
  uint8_t *room = tc_input_room(file->text, answer.size);
  if (!room) return;
  if (answer.size) memcpy(room, answer.data, answer.size);
  tc_input_feed(file->text, answer.size);
}

tc_str tc_host_file_read(tc_host_file *file, uint64_t offset, size_t size, size_t read_ahead) {
  if (file->is_asking || !size || offset > MAX_OFFSET) return TC_STR("");
  for (uint32_t index = 0; index < file->pieces.count; index++) {
    const tc_file_piece *piece = &file->pieces.items[index];
    if (offset >= piece->offset && offset + size <= piece->offset + piece->size) {
      return tc_str_first(tc_str_skip(piece->bytes, (size_t)(offset - piece->offset)), size);
    }
  }
  ask_for(file, offset, size + read_ahead);
  return TC_STR("");
}

static tc_line_state take_line(tc_host_file *file, tc_str window, size_t size, tc_str *line) {
  *line = tc_str_first(window, size);
  bool has_end = size < window.size && size < TC_MAX_LINE_BYTES;
  file->follows_return = has_end && window.data[size] == '\r';
  tc_input_consume(file->text, size + has_end);
  file->line_number++;
  // On any line, since files get concatenated.
  tc_take_prefix(line, TC_STR("\xef\xbb\xbf"));
  return TC_LINE_READY;
}

tc_line_state tc_host_file_line(tc_host_file *file, tc_str *line) {
  if (!file->text) file->text = tc_input_create(file->env->ctx);
  if (tc_failed(file->env->ctx)) return TC_LINE_ENDED;
  tc_input_take_any_text(file->text);
  tc_input_state state = tc_input_open(file->text);
  if (state == TC_INPUT_READY) {
    tc_str window = tc_input_window(file->text);
    if (file->follows_return && window.size) {
      file->follows_return = false;
      tc_input_consume(file->text, window.data[0] == '\n');
      window = tc_input_window(file->text);
    }
    size_t size = 0, limit = TC_MIN(window.size, (size_t)TC_MAX_LINE_BYTES);
    while (size < limit && window.data[size] != '\n' && window.data[size] != '\r') size++;
    if (size < window.size) return take_line(file, window, size, line);
    state = tc_input_fill(file->text);
    if (state == TC_INPUT_ENDED && size) return take_line(file, tc_input_window(file->text), size, line);
  }
  if (state == TC_INPUT_STARVED && !tc_input_is_pausing(file->text)) {
    ask_for(file, tc_input_fed_bytes(file->text), TEXT_CHUNK_BYTES);
  }
  return state == TC_INPUT_ENDED ? TC_LINE_ENDED : TC_LINE_PAUSE;
}
