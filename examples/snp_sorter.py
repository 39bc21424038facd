"""Writes a spiking neural P system that sorts its arguments, after Ionescu and Sburlan, as WebSnapse's JSON.

python examples/snp_sorter.py 5 2 9 > sorter.json && kernsmith snp sorter.json
"""

import json
import sys
from typing import Any


def sorter(numbers: list[int]) -> dict[str, Any]:
    """Each input spikes as often as its number. In a step in which k of them do, the last k outputs get a spike."""
    n = len(numbers)
    neurons: list[dict[str, Any]] = []
    synapses = []
    for i, number in enumerate(numbers, 1):
        neurons.append({"id": f"in{i}", "type": "input", "content": "1" * number})
        synapses += [{"from": f"in{i}", "to": f"count{k}", "weight": 1} for k in range(1, n + 1)]
    for k in range(1, n + 1):
        rules = [f"a^{{{spikes}}}\\to" + (" a;0" if spikes == k else "\\lambda") for spikes in range(1, n + 1)]
        neurons.append({"id": f"count{k}", "type": "regular", "content": 0, "rules": rules})
        synapses += [{"from": f"count{k}", "to": f"out{j}", "weight": 1} for j in range(n - k + 1, n + 1)]
    neurons += [{"id": f"out{j}", "type": "output", "content": ""} for j in range(1, n + 1)]
    return {"neurons": neurons, "synapses": synapses}


if __name__ == "__main__":
    print(json.dumps(sorter([int(word) for word in sys.argv[1:]])))
