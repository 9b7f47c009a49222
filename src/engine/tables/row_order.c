#include "engine/tables/row_order.h"

#include <stdlib.h>

enum { DIGIT_BITS = 12, DIGIT_VALUES = 1 << DIGIT_BITS };
// Merging takes a pass for each run, and sorting times by their digits takes about as long as this many.
enum { MAX_MERGED_RUNS = 8 };

static int compare_text(tc_str a, tc_str b) {
  int order = memcmp(a.data, b.data, TC_MIN(a.size, b.size));
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

int tc_cells_compare(const tc_pool *strings, const tc_column *column, int64_t a, int64_t b) {
  if (column->type != TC_COLUMN_TEXT || a == b || a == TC_NULL || b == TC_NULL) return (a > b) - (a < b);
  return compare_text(tc_pool_get(strings, (uint32_t)a), tc_pool_get(strings, (uint32_t)b));
}

bool tc_is_in_order(const tc_column *column, uint32_t row_count) {
  int64_t previous = tc_column_get(column, 0);
  for (uint32_t row = 1; row < row_count && column->type != TC_COLUMN_ROW; row++) {
    int64_t cell = tc_column_get(column, row);
    if (column->type == TC_COLUMN_TEXT ? cell != previous : cell < previous) return false;
    previous = cell;
  }
  return true;
}

typedef struct {
  tc_ctx *ctx;
  const tc_column *column;
  uint32_t row_count;
  // Keys count from the least cell, so that a column of small ids needs one pass. NULL is key 0.
  int64_t least;
  uint32_t *rows;
  uint32_t *spare;
} sorter;

TC_INLINE uint64_t key_of(const sorter *sort, int64_t cell) {
  return cell == TC_NULL ? 0 : (uint64_t)cell - (uint64_t)sort->least + 1;
}

TC_INLINE uint32_t digit_of(const sorter *sort, uint32_t row, unsigned shift) {
  return (uint32_t)(key_of(sort, tc_column_get(sort->column, row)) >> shift) % DIGIT_VALUES;
}

static void swap_buffers(sorter *sort) {
  uint32_t *sorted = sort->spare;
  sort->spare = sort->rows;
  sort->rows = sorted;
}

static void sort_by_digit(sorter *sort, unsigned shift) {
  uint32_t places[DIGIT_VALUES + 1] = {0};
  for (uint32_t row = 0; row < sort->row_count; row++) places[digit_of(sort, row, shift) + 1]++;
  for (uint32_t digit = 0; digit < DIGIT_VALUES; digit++) places[digit + 1] += places[digit];
  for (uint32_t index = 0; index < sort->row_count; index++) {
    uint32_t row = shift ? sort->rows[index] : index;
    sort->spare[places[digit_of(sort, row, shift)]++] = row;
  }
  swap_buffers(sort);
}

// Merges the sorted rows from `start` to `end` into those before them, from the back.
static void merge_run(sorter *sort, uint32_t start, uint32_t end) {
  for (uint32_t older = start; end > start; end--) {
    int64_t cell = tc_column_get(sort->column, end - 1);
    for (; older && tc_column_get(sort->column, sort->rows[older - 1]) > cell; older--)
      sort->rows[older - 1 + end - start] = sort->rows[older - 1];
    sort->rows[older + end - start - 1] = end - 1;
  }
}

// A table's rows come from a few sources, one after another, and each gives them in order of time. False if the rows
// are more mixed than that.
static bool merge_few_runs(sorter *sort) {
  uint32_t ends[MAX_MERGED_RUNS], run_count = 0;
  for (uint32_t row = 1; row <= sort->row_count; row++) {
    if (row < sort->row_count && tc_column_get(sort->column, row - 1) <= tc_column_get(sort->column, row)) continue;
    if (run_count == MAX_MERGED_RUNS) return false;
    ends[run_count++] = row;
  }
  for (uint32_t run = 0; run < run_count; run++) merge_run(sort, run ? ends[run - 1] : 0, ends[run]);
  return true;
}

static void sort_by_cell(sorter *sort) {
  if (merge_few_runs(sort)) return;
  int64_t greatest = TC_NULL;
  sort->least = INT64_MAX;
  for (uint32_t row = 0; row < sort->row_count; row++) {
    int64_t cell = tc_column_get(sort->column, row);
    if (cell != TC_NULL && cell < sort->least) sort->least = cell;
    if (cell > greatest) greatest = cell;
  }
  for (unsigned shift = 0; shift < 64 && (shift == 0 || key_of(sort, greatest) >> shift); shift += DIGIT_BITS) {
    sort_by_digit(sort, shift);
  }
}

// The rows that hold one string.
typedef struct {
  tc_str text;
  uint32_t start;
  uint32_t count;
} text_run;

static int compare_runs(const void *a, const void *b) {
  return compare_text(((const text_run *)a)->text, ((const text_run *)b)->text);
}

// Rows that are sorted by string id need only their runs put in order.
static bool sort_runs_by_text(sorter *sort, const tc_pool *strings) {
  text_run *runs = tc_resize(sort->ctx, NULL, TC_MIN(sort->row_count, strings->strings.count + 1), sizeof *runs);
  if (!runs) return false;
  uint32_t run_count = 0;
  uint32_t placed = 0;
  int64_t previous = TC_NULL;
  for (uint32_t index = 0; index < sort->row_count; index++) {
    int64_t cell = tc_column_get(sort->column, sort->rows[index]);
    if (cell == TC_NULL) {
      sort->spare[placed++] = sort->rows[index];
    } else if (cell == previous) {
      runs[run_count - 1].count++;
    } else {
      runs[run_count++] = (text_run){tc_pool_get(strings, (uint32_t)cell), index, 1};
      previous = cell;
    }
  }
  qsort(runs, run_count, sizeof *runs, compare_runs);
  for (const text_run *run = runs; run < runs + run_count; run++) {
    memcpy(sort->spare + placed, sort->rows + run->start, run->count * sizeof *sort->rows);
    placed += run->count;
  }
  tc_free(sort->ctx, runs);
  swap_buffers(sort);
  return true;
}

uint32_t *tc_row_order(tc_ctx *ctx, const tc_pool *strings, const tc_column *column, uint32_t row_count) {
  sorter sort = {ctx, column, row_count};
  sort.rows = tc_resize(ctx, NULL, row_count, sizeof *sort.rows);
  sort.spare = tc_resize(ctx, NULL, row_count, sizeof *sort.spare);
  bool is_sorted = sort.rows && sort.spare;
  if (is_sorted) sort_by_cell(&sort);
  if (is_sorted && column->type == TC_COLUMN_TEXT) is_sorted = sort_runs_by_text(&sort, strings);
  tc_free(ctx, sort.spare);
  if (!is_sorted) tc_free(ctx, sort.rows);
  return is_sorted ? sort.rows : NULL;
}
