#ifndef KS_RAGGED_TASK
#define KS_RAGGED_TASK
// What a ragged product's kernel is told. The host includes this too. Places count elements.
typedef struct {
  long long a, x;
  int columns, unused;
} ks_term;

// Some rows of one output. Its first term is here, to spare a load that waits for another; the others are in a table.
typedef struct __attribute__((aligned(16))) {
  long long a, x, y;
  int columns;
  short rows, spread;  // On a GPU, 2^spread threads share a row.
  int first_row, more_terms, next_term, unused;
} ks_task;

// Up to 32 rows that lie one after the other, both in a and in y. They are pieces of up to five narrow matrices.
#define KS_PIECES 5
typedef struct {
  unsigned x;
  unsigned short place, columns;  // Its place counts from the bundle's.
} ks_piece;

typedef struct __attribute__((aligned(16))) {
  long long a, y;
  unsigned starts;  // A bit for each row that starts a piece.
  unsigned short elements, rows;
  ks_piece pieces[KS_PIECES];
} ks_bundle;
#endif
