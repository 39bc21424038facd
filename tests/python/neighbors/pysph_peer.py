"""Run by a Python that has PySPH: writes its output files, and what its own search finds in them."""

import numpy as np
from cyarray.api import UIntArray
from pysph.base.nnps import LinkedListNNPS
from pysph.base.utils import get_particle_array
from pysph.solver.utils import dump, dump_v1


def lists(finder, source, target, count):
    finder.set_context(source, target)
    row, rows = UIntArray(), []
    for i in range(count):
        finder.get_nearest_particles(source, target, i, row)
        rows.append(np.sort(row.get_npy_array()))
    return [len(each) for each in rows], np.concatenate(rows)


random = np.random.default_rng(7)
x, y, z = random.uniform(-1, 1, (3, 3000))
fluid = get_particle_array(name="fluid", x=x, y=y, z=z, h=random.uniform(0.02, 0.15, 3000))
x, y = np.indices((17, 17)).reshape(2, -1) / 8 - 1
wall = get_particle_array(name="wall", x=x, y=y, h=np.full(len(x), 0.125))
sets = [fluid, wall]
for each in sets:
    each.set_output_arrays(["x", "y", "z", "h", "rho"])
times = {"t": 0.0, "dt": 1e-3, "count": 0}
dump("plain.npz", sets, times)
dump("packed.npz", sets, times, compress=True)
dump_v1("old.npz", sets, times)

finder = LinkedListNNPS(dim=3, particles=sets, radius_scale=2.0)
found = {"points": np.c_[fluid.x, fluid.y, fluid.z], "h": fluid.h}
for source, target in np.ndindex(2, 2):
    name = f"{sets[source].name}_{sets[target].name}"
    found[f"{name}_counts"], found[f"{name}_indices"] = lists(finder, source, target, len(sets[target].x))
np.savez("found.npz", **found)
