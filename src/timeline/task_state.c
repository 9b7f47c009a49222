#include "timeline/task_state.h"

typedef struct {
  uint16_t bit;
  char letter;
} state_letter;

static const state_letter OLD_LETTERS[] = {{0x1, 'S'},  {0x2, 'D'},   {0x4, 'T'},   {0x8, 't'},
                                           {0x10, 'X'}, {0x20, 'Z'},  {0x200, 'P'}, {0x40, 'x'},
                                           {0x80, 'K'}, {0x100, 'W'}, {0x400, 'N'}, {0}};
static const state_letter NEW_LETTERS[] = {{0x1, 'S'},  {0x2, 'D'},  {0x4, 'T'},  {0x8, 't'}, {0x10, 'X'},
                                           {0x20, 'Z'}, {0x40, 'P'}, {0x80, 'I'}, {0}};
enum { OLD_LETTER_BITS = 0x7ff, OLD_IDLE = 0x402, NEW_KNOWN_BITS = 0x1ff };

uint8_t *tc_print_task_state(uint8_t *at, uint16_t state, uint32_t kernel_version) {
  bool is_new = kernel_version >= 4014;
  if (is_new ? state > NEW_KNOWN_BITS : (state & OLD_LETTER_BITS) == OLD_IDLE) {
    *at = is_new ? '?' : 'I';
    return at + 1;
  }
  size_t size = 0;
  unsigned left = state & (is_new ? 0xff : OLD_LETTER_BITS);
  for (const state_letter *next = is_new ? NEW_LETTERS : OLD_LETTERS; left && size < TC_MAX_TASK_STATE_BYTES; next++) {
    if (!(left & next->bit)) continue;
    left ^= next->bit;
    if (size) at[size++] = '|';
    at[size++] = (uint8_t)next->letter;
  }
  if (size) return at + size;
  uint16_t preempted = is_new ? 0x100 : kernel_version >= 4008 ? 0x1000 : 0x800;
  at[0] = 'R';
  at[1] = '+';
  return at + (state & preempted ? 2 : 1);
}
