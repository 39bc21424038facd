// What is done to a batch before and after its runs, whatever the model. `cells` is the times by the selection.

// Each column has four words: its kind, what divides the run's number, what the quotient is taken modulo, and where
// its numbers start. The kinds are a table's column, a list, and those of Draw from 2 on.
__global__ void ks_fill_inputs(long long first, int count, int width, const long long* columns, const real* numbers,
                               const real* rows, long long first_row, unsigned long long seed, real* inputs) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  for (int c = 0; c < width; ++c) {
    const long long kind = columns[4 * c], size = columns[4 * c + 2], at = columns[4 * c + 3];
    const long long which = (first + index) / columns[4 * c + 1];
    real value;
    if (kind == 0) {
      value = rows[(which - first_row) * size + at];
    } else if (kind == 1) {
      value = numbers[at + which % size];
    } else {
      const ks_words words = ks_draw(seed, KS_FOR_INPUTS, which, 0, (int)size);
      const real a = numbers[at], b = numbers[at + 1];
      const real draw = kind < 4 ? ks_fine_uniform(words.a, words.b) : ks_normal(words.a, words.b);
      value = kind == 2   ? a + (b - a) * draw
              : kind == 3 ? exp(log(a) + (log(b) - log(a)) * draw)
              : kind == 4 ? a + b * draw
                          : a * exp(b * draw);
    }
    inputs[(long long)index * width + c] = value;
  }
}

// A weight of 0 marks what was not measured.
__global__ void ks_distances(int count, long long cells, const real* values, const int* statuses, const real* data,
                             const real* weights, real* distances) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  wide sum = 0;
  for (long long i = 0; i < cells; ++i) {
    const wide part = weights[i] != 0 ? (values[index * cells + i] - data[i]) * weights[i] : 0;
    sum += part * part;
  }
  distances[index] = statuses[index] == KS_OK ? (real)sqrt(sum) : (real)NAN;
}

typedef struct {
  wide count, mean, squares, low, high;
  long long peak;
} ks_moments;

// Of `count` values that lie `stride` apart, without those whose status, if there are any, is a failure.
inline ks_moments ks_moments_of(KS_GLOBAL const real* x, long long stride, int count, KS_GLOBAL const int* statuses,
                                bool has_statuses) {
  ks_moments m;
  m.count = 0, m.mean = 0, m.squares = 0, m.low = INFINITY, m.high = -INFINITY, m.peak = 0;
  for (int i = 0; i < count; ++i) {
    if (has_statuses && statuses[i] != KS_OK) continue;
    const wide value = x[i * stride];
    m.count += 1, m.mean += value;
    if (value < m.low || value != value) m.low = value;
    if (value > m.high || value != value) m.high = value, m.peak = i;
  }
  m.mean /= m.count;
  for (int i = 0; i < count; ++i) {
    if (!has_statuses || statuses[i] == KS_OK) m.squares += (x[i * stride] - m.mean) * (x[i * stride] - m.mean);
  }
  return m;
}

__global__ void ks_summarize(int count, int time_count, int selected, const real* times, const real* values,
                             const int* statuses, real* summaries) {
  const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x, run = index / selected;
  if (run >= count) return;
  const real* own = values + run * time_count * selected + index % selected;
  const ks_moments m = ks_moments_of(own, selected, time_count, statuses, false);
  real* out = summaries + run * 6 * selected + index % selected;
  out[0] = (real)m.low, out[selected] = (real)m.high, out[2 * selected] = (real)m.mean;
  out[3 * selected] = (real)sqrt(m.squares / m.count), out[4 * selected] = own[(long long)(time_count - 1) * selected];
  out[5 * selected] = m.high == m.high ? times[m.peak] : (real)NAN;
  for (int k = 0; k < 6 && statuses[run] != KS_OK; ++k) out[k * selected] = (real)NAN;
}

// Five numbers for each cell of each chunk of runs.
__global__ void ks_chunk_moments(int count, int chunk, long long cells, const real* values, const int* statuses,
                                 wide* moments) {
  const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x, from = index / cells * chunk;
  if (from >= count) return;
  const int size = count - from < chunk ? (int)(count - from) : chunk;
  const ks_moments m = ks_moments_of(values + from * cells + index % cells, cells, size, statuses + from, true);
  wide* out = moments + 5 * index;
  out[0] = m.count, out[1] = m.mean, out[2] = m.squares, out[3] = m.low, out[4] = m.high;
}

// The cells of the chosen runs, each followed by its status.
__global__ void ks_gather(int count, const int* chosen, long long cells, const real* values, const int* statuses,
                          real* samples) {
  const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x, cell = index % (cells + 1);
  if (index >= count * (cells + 1)) return;
  const int run = chosen[index / (cells + 1)];
  samples[index] = cell < cells ? values[run * cells + cell] : (real)statuses[run];
}
