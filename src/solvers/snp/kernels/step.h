// One step of a system, in two phases for each neuron. A configuration's numbers lie `stride` apart: the spikes, with
// KS_DELAYS the waits, and then the rules that fire in this step.
//
// A closed neuron's wait is its number of rules times the steps that it must still sit out, plus 1 + the held rule.
typedef struct {
  int first_rule, rule_count, train_end, output;
} ks_neuron;

typedef struct {
  int first_term, term_count, consumed, produced, delay, first_synapse, synapse_count, sends_like;
} ks_rule;

typedef struct {
  int first, second;
} ks_pair;

#define KS_SYSTEM_PARAMETERS                                                                                   \
  const ks_neuron *__restrict__ neurons, const ks_rule *__restrict__ rules, const ks_pair *__restrict__ terms, \
      const ks_pair *__restrict__ synapses, const int *__restrict__ trains, int size, unsigned max_spikes
#define KS_SYSTEM neurons, rules, terms, synapses, trains, size, max_spikes

#define KS_CELLS (size * (1 + KS_DELAYS))
#define KS_SPIKES(i) state[(i) * stride]
#define KS_WAIT(i) state[(size + (i)) * stride]
#define KS_IS_CLOSED(i) (KS_DELAYS && KS_WAIT(i) != 0)
#define KS_FIRED(i) state[(KS_CELLS + (i)) * stride]
#define KS_IS_PAST(i) state[(KS_CELLS + size + (i)) * stride]

// How many of an open neuron's rules apply. `found` gets number `wanted` of them, or the last.
__device__ __forceinline__ int ks_applicable(KS_SYSTEM_PARAMETERS, int i, unsigned spikes, int wanted, int* found) {
  int count = 0;
  for (int k = 0, r = neurons[i].first_rule; k < neurons[i].rule_count && spikes > 0; ++k, ++r) {
    if (spikes < (unsigned)rules[r].consumed) continue;
    bool matches = false;
    for (int t = 0; t < rules[r].term_count && !matches; ++t) {
      const unsigned first = terms[rules[r].first_term + t].first, period = terms[rules[r].first_term + t].second;
      matches = spikes == first || (spikes > first && period > 0 && (period == 1 || (spikes - first) % period == 0));
    }
    if (matches && (wanted < 0 || count <= wanted)) *found = r;
    count += matches;
  }
  return count;
}

// A closed neuron waits or fires. An open one applies `rule`, unless that is -1.
__device__ __forceinline__ void ks_begin_step(KS_SYSTEM_PARAMETERS, unsigned* state, long long stride, int i,
                                              int rule) {
  const unsigned rule_count = neurons[i].rule_count;
  if (KS_IS_CLOSED(i)) {
    const unsigned wait = KS_WAIT(i);
    KS_WAIT(i) = wait > rule_count ? wait - rule_count : 0;
    if (wait <= rule_count) rule = neurons[i].first_rule + wait - 1;
  } else if (rule >= 0) {
    KS_SPIKES(i) -= rules[rule].consumed;
    if (KS_DELAYS && rules[rule].delay > 0) {
      KS_WAIT(i) = (rules[rule].delay - 1) * rule_count + rules[rule].sends_like + 1;
      rule = -1;
    }
  }
  KS_FIRED(i) = rule + 1;
}

// Sends to the open neurons. Returns whether one went past the limit, and with `marks` notes which, behind the rules.
__device__ __forceinline__ bool ks_end_step(KS_SYSTEM_PARAMETERS, unsigned* state, long long stride, int i,
                                            bool marks) {
  const int rule = (int)KS_FIRED(i) - 1;
  if (rule < 0) return false;
  const int train_end = neurons[i].train_end;
  const long long sent = train_end >= 0 ? trains[train_end - 1 - KS_SPIKES(i)] : rules[rule].produced;
  bool overflows = false;
  for (int k = 0, s = rules[rule].first_synapse; k < rules[rule].synapse_count; ++k, ++s) {
    const int target = synapses[s].first;
    if (KS_IS_CLOSED(target)) continue;
    const long long amount = sent * synapses[s].second;
#if KS_TEAM > 1
    const bool is_past = amount + atomicAdd(&KS_SPIKES(target), (unsigned)amount) > max_spikes;
#else
    const bool is_past = amount + KS_SPIKES(target) > max_spikes;
    KS_SPIKES(target) += (unsigned)amount;
#endif
    if (is_past && marks) KS_IS_PAST(target) = 1;
    overflows |= is_past;
  }
  return overflows;
}
