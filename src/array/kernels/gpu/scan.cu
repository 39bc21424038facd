// Scans `lines` lines of `length` elements, each in `parts` parts of `span`. With several parts, a launch that is not
// `storing` leaves the total of each in `carries`, ks_scan_carries scans those, and a second launch starts from them.
#define KS_TILE (32 * KS_RUN)
// In shared memory a gap follows each run, so that the threads of a warp use different banks.
#define KS_PITCH (32 + 32 / KS_RUN)

// One thread for each part.
#define KS_BATCH (KS_ITEMS < 8 ? KS_ITEMS : 8)
__global__ void ks_scan_parts(long long first, long long lines, long long length, long long span, long long parts,
                              int storing, int exclusive, void* carries, KS_PARAMETERS) {
  const long long job = (first + blockIdx.x) * KS_BLOCK + threadIdx.x, part = job / lines;
  if (part >= parts) return;
  const ks_place start = KS_ALONG(0, ks_origin(), job - part * lines);
  const long long end = part * span + span < length ? part * span + span : length;
  ks_total total = storing && part > 0 ? ((ks_total*)carries)[job - lines] : ks_neutral();
  for (long long index = part * span; index < end; index += KS_BATCH) {
    const int left = ks_at_most(end - index, KS_BATCH);
    ks_loaded loaded[KS_BATCH];
#pragma unroll
    for (int k = 0; k < KS_BATCH; ++k) {
      if (k < left) loaded[k] = KS_LOAD(KS_ALONG(1, start, index + k));
    }
#pragma unroll
    for (int k = 0; k < KS_BATCH; ++k) {
      if (k >= left) continue;
      const ks_total before = total;
      total = ks_combine(total, ks_lift(KS_COMPUTE(loaded[k]), 0));
      if (storing) KS_STORE(KS_ALONG(1, start, index + k), ks_finish(exclusive ? before : total, 1));
    }
  }
  if (!storing) ((ks_total*)carries)[job] = total;
}

__global__ void ks_scan_carries(long long first, long long lines, long long parts, void* carries) {
  const long long line = (first + blockIdx.x) * KS_BLOCK + threadIdx.x;
  ks_total total = ks_neutral();
#pragma unroll 1
  for (long long part = 0; line < lines && part < parts; part += 8) {
    ks_total* at = (ks_total*)carries + part * lines + line;
    ks_total some[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) some[k] = part + k < parts ? at[k * lines] : ks_neutral();
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      total = ks_combine(total, some[k]);
      if (part + k < parts) at[k * lines] = total;
    }
  }
}

#if !KS_ACROSS
// `lanes` threads for each part. A warp reads and writes its tile with adjacent accesses, and in between each thread
// has KS_RUN elements in a row. With warps, a part is one tile for each, and one launch does all: `carries` then is a
// counter and a board of `room` entries for each line, all zero.
__global__ void __launch_bounds__(KS_BLOCK, 6)
    ks_scan_tiles(long long first, long long lines, long long length, long long span, long long parts, int storing,
                  int exclusive, void* carries, int lanes, long long room, KS_PARAMETERS) {
  __shared__ ks_value values[KS_BLOCK * (KS_RUN + 1)];
  long long block = first + blockIdx.x;
#if KS_WARPS
  // Parts go out in the order in which blocks start, so that none waits for one that has not.
  __shared__ long long ticket;
  if (parts > 1) {
    if (threadIdx.x == 0) ticket = atomicAdd((unsigned long long*)carries, 1ull);
    __syncthreads();
    block = ticket;
  }
#endif
  const long long band = lines == 1 ? 0 : block / parts, part = block - band * parts;
  const long long line = band * (KS_BLOCK / lanes) + threadIdx.x / lanes;
  const long long end = part * span + span < length ? part * span + span : length;
  const int lane = threadIdx.x % 32, spread = (threadIdx.x - lane) * (KS_RUN + 1) + lane + lane / KS_RUN,
            own = threadIdx.x * (KS_RUN + 1);
  const ks_place start = KS_ALONG(0, ks_origin(), line);
  ks_total carry = !KS_WARPS && storing && part > 0 ? ((ks_total*)carries)[(part - 1) * lines + line] : ks_neutral();

  for (long long done = part * span; done < end; done += lanes * KS_RUN) {
    const long long index = done + (threadIdx.x & (lanes - 1)) / 32 * KS_TILE + lane;
    const int left = line < lines ? ks_at_most(end - index, KS_TILE) : 0,
              mine = ks_at_most(left - lane * (KS_RUN - 1), KS_RUN);
    // Loads under a condition would be issued one by one, so whole batches have a loop of their own.
    int some = 0;
#pragma unroll 1
    for (; (some + KS_ITEMS - 1) * 32 < left; some += KS_ITEMS) {
      ks_loaded loaded[KS_ITEMS];
#pragma unroll
      for (int k = 0; k < KS_ITEMS; ++k) loaded[k] = KS_LOAD(KS_ALONG(1, start, index + some * 32 + k * 32));
#pragma unroll
      for (int k = 0; k < KS_ITEMS; ++k) values[spread + (some + k) * KS_PITCH] = KS_COMPUTE(loaded[k]);
    }
#pragma unroll 1
    for (; some * 32 < left; ++some) values[spread + some * KS_PITCH] = KS_VALUE(KS_ALONG(1, start, index + some * 32));
    KS_SYNC_WARP();
    ks_total total = ks_neutral(), whole;
#pragma unroll 8
    for (int k = 0; k < mine; ++k) total = ks_combine(total, ks_lift(values[own + k], 0));
    total = ks_scan_block(total, lanes, &whole);
#if KS_WARPS
    if (parts > 1) carry = ks_look_back((unsigned long long*)carries + 1 + line * room * KS_WORDS, parts, part, whole);
#endif
    total = ks_combine(carry, total);
    carry = ks_combine(carry, whole);
    ks_result before = ks_finish(total, 1);
#pragma unroll 8
    for (int k = 0; k < mine; ++k) {
      total = ks_combine(total, ks_lift(values[own + k], 0));
      const ks_result after = ks_finish(total, 1);
      values[own + k] = exclusive ? before : after;
      before = after;
    }
    KS_SYNC_WARP();
    const int stores = storing ? (left + 31) / 32 : 0;
#pragma unroll 8
    for (int k = 0; k < stores; ++k) KS_STORE(KS_ALONG(1, start, index + k * 32), values[spread + k * KS_PITCH]);
#if KS_WARPS
    break;
#else
    __syncthreads();
#endif
  }
  if (!storing && threadIdx.x == 0) ((ks_total*)carries)[part * lines + line] = carry;
}
#endif
