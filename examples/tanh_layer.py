"""A tanh layer learns a teacher's weights by gradient descent. A plan records one step, and replays it."""

import kernsmith as ks

random = ks.Random(seed=1)
x = random.normal((512, 8))
targets = ks.tanh(x @ (0.5 * random.normal((8, 3))) + 0.25)
weights, bias = ks.zeros((8, 3)), ks.zeros(3)


def loss_and_gradients() -> tuple[ks.Array, ks.Array, ks.Array]:
    y = ks.tanh(x @ weights + bias)
    # Elementwise work fuses, so this is one kernel.
    slope = (2 / y.size * (y - targets) * (1 - y * y)).evaluate()
    return ks.mean((y - targets) ** 2), x.T @ slope, ks.sum(slope, axis=0)


def step() -> ks.Array:
    # This runs once, while it is recorded. So it writes into the arrays, and does not rebind their names.
    loss, by_weights, by_bias = loss_and_gradients()
    weights[...] -= 2 * by_weights
    bias[...] -= 2 * by_bias
    return loss


plan = ks.Plan()
losses = plan.probe(plan.record(step), every=10)
plan.run(60)
for steps, loss in zip(losses.steps(), losses.samples().tolist(), strict=True):
    print(f"step {steps}: loss {loss:.3g}")
