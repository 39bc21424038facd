#!/bin/sh
# commands.sh FILES: uses the command in the current folder. FILES is the folder of the stored files.
set -eu
cp "$1"/* .

# holds CONDITION ARGUMENTS...: the command's JSON report, r, meets a condition in Python.
holds() {
  condition=$1
  shift
  kernsmith "$@" --json > report.json
  python3 -c "import json, math, sys; r = json.load(open('report.json')); sys.exit(None if $condition else f'{sys.argv[1:]}: {r}')" "$@"
}

# has FILE NUMBERS [TOLERANCE]: the table's numbers, row after row.
has() {
  tr ',\t' '  ' < "$1" | grep -v '[a-df-z]' | tr '\n' ' ' | awk -v want="$2" -v by="${3:-1e-5}" \
    '{ n = split(want, w, " "); bad = n != NF; for (i = 1; i <= n; i++) if (($i - w[i])^2 > by^2) bad = 1; seen = 1 }
     END { if (bad || !seen) { print "got " $0 "; expected " want; exit 1 } }'
}

# ends STATUS ARGUMENTS...
ends() {
  expected=$1
  shift
  status=0
  kernsmith "$@" 2> message.txt || status=$?
  test "$status" = "$expected" && test -s message.txt
}

holds "[each['id'] for each in r['devices'] if each['default']] == ['cpu']" devices
cat > scale.cu <<'END'
__constant__ float offset;
__global__ void scale($T* y, const $T* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + offset + MORE;
}
END
printf '1\n2\n3\n' > x.txt
set -- scale.cu --kernel scale --device cpu --set T=float --set MORE=1
holds "r['arrays']['y']['values'] == [3.5, 5.5, 7.5] and r['seconds'] >= 0" \
  run "$@" --grid 1 --block 4 --shared 0 y=zeros:3 x=x.txt a=2 n=3 offset=0.5 --save y=-
holds "r['kernels'][0]['name'] == 'scale'" compile "$@" --save scale.json
ends 2 run "$@" --no-such-flag
ends 1 run "$@" --check --threads 4 y=zeros:3 x=x.txt a=2 n=4
holds "r['best']['values'] == {'B': 4}" tune "$@" --space B=4,8 --where 'B<8' --rtol 1e-4 --timeout 600 --results t.json \
  --threads n --block B y=zeros:3 x=x.txt a=2 n=3
holds "r['entries'] > 0" cache info
holds "r['values'] == [20] and r['dtype'] == 'float64'" eval 'sum(x^2 + k)' x=x.txt k=2

printf '0.01 0.970446 0.01\n0.02 0.886920 0.01\n0.03 0.763379 0.01\n' > curve.txt
kernsmith scatter eval guinier rg=30 background=0 --q 0.01,0.02 --dtype float64 --save model.txt
has model.txt '0.01 0.970446 0.02 0.886920'
holds "r['converged'] and abs(r['free']['rg']['value'] - 30) < 0.01" \
  scatter fit guinier curve.txt background=0 --free rg=1:99 --save fit.csv --plot fit.svg
echo "x' = -k * x; x = 1; k = 1" > decay.ode
kernsmith ode decay.ode --until 1 --steps 1 --select x --rtol 1e-8 --atol 1e-12 --save decay.csv
has decay.csv '0 1 1 0.367879'
printf '[group G]\nsize: 1\nequations:\n  dv/dt = (2 - v) / (10*ms) : 1\nthreshold: v > 1\nreset: v = 0\n' > cell.neurons
kernsmith neurons cell.neurons --time 0.01 --save G=spikes.txt
has spikes.txt '0.0069 0' 1e-4
printf 'x,y\n0,5\n1,5\n3,5\n9.5,5\n' > points.csv
kernsmith neighbors points.csv --radius 1.2 --box 10 --dtype float32 --save counts=counts.txt
has counts.txt '3 2 1 2'

kernsmith eval 'uniform([96, 96], float32)' --seed 1 --save noise.npy
kernsmith blur noise.npy --sigma 1.5 --mode wrap --save image.npy
kernsmith warp image.npy --dx=-1 --dy 0.5 --order 3 --mode wrap --save frame.npy
holds "all(abs(r['frames'][0][name] - value) < 0.02 for name, value in dict(u=1, v=-0.5, du_dx=0, du_dy=0, dv_dx=0, dv_dy=0).items())" \
  correlate image.npy frame.npy --region 16,16,80,80 --fields x,y --levels 1 --max-iterations 50

printf '2 1\n1 2\n' > a.txt
kernsmith eigh a.txt --max-sweeps 30 --save eigenvalues=values.txt
has values.txt '1 3'
holds "r['steps'] == 50" nmf a.txt --rank 1 --start random --max-steps 50 --tolerance 0 --seed 1 --save W=w.txt
printf '6 12 14\n' > rhs.txt
kernsmith tridiagonal rhs.txt --coefficients 1,4,1 --save solved.txt
has solved.txt '1 2 3'
kernsmith kde x.txt --bandwidth 1 --range 2:3 --points 2 --save density.csv
has density.csv '2 0.294295 3 0.231635'
kernsmith histogram x.txt --bins 2 --range 0:4 --save bins.csv
has bins.csv '0 2 1 2 4 2'
echo '2 0' > start.txt && echo '-1 3' > matrix.txt && echo '1 a+' > rules.txt
holds "r['configurations'] == 3" snp start.txt matrix.txt rules.txt --explore --max-steps 9

holds "r['arrays']['y']['values'] == [43, 44]" run program-1.json --threads 2 y=zeros:2 --save y=-
holds "r['tuned']['values'] == {'B': 8, 'WASTE': 0} and r['arrays']['y']['values'][15] == 16" \
  run tunings-1.cu --tuned=tunings-1.json --threads n y=zeros:16 n=16 --save y=-
holds "r['steps'] == 60" spiking model-1.spiking --steps 60 --dtype float64
echo "x' = w * v; v' = -w * x; x = 1; v = 0; w = 1" | tr -d '\n' > clock.txt
holds "r['resumed'] == 1 and r['runs'] == 4" ode clock.txt --until 1 --steps 2 --grid w=1:4:4 --rtol 1e-9 \
  --statistics s.csv --save sweep-1.csv --checkpoint sweep-1.checkpoint
echo ok
