// Filtering and the boundaries are compared with scipy's in tests/python.
#include "fixture.hpp"

ON_EVERY_DEVICE(Textures);

using ks::AddressMode;
using ks::DType;

TEST_P(Textures, ReferencesAreBoundByName) {
  const ks::Program program(R"(
    texture<float, 2> image, unused;
    static texture<uchar4, cudaTextureType1D, cudaReadModeNormalizedFloat> colors;
    texture<int2, 1, cudaReadModeElementType> doubles;
    surface<void, cudaSurfaceType2D> canvas;
    __constant__ float bias;
    __device__ float corner(void) { return tex2D(image, 1.5f, 1.5f); }
    __device__ float twice(texture<float, 2> from, float x) { return 2 * tex2D(from, x * 1, 0); }
    __global__ void k(float* out) {
      const int2 halves = tex1Dfetch(doubles, 1);
      out[0] = corner() + bias;
      out[1] = twice(image, 1);
      out[2] = tex1D(colors, 0.5f).z;
      out[3] = __hiloint2double(halves.y, halves.x);
      out[4] = tex1Dfetch(doubles, 2).y;
      surf2Dwrite(corner(), canvas, 4, 0);
    })");
  const ks::Array out = zeros<float>(5);
  const ks::Kernel k = kernel(program);
  EXPECT_EQ(k.parameters().size(), 1U);
  EXPECT_THAT(message_of([&] { k({.threads = 1}, out); }), HasSubstr("nothing is bound to the reference"));
  const ks::Surface canvas(zeros<float>(2).reshape({1, 2}));
  program.bind("canvas", canvas);
  program.bind("colors",
               ks::Texture(std::vector<std::uint8_t>{0, 0, 51, 0}, {1, 4}, {.scaled = true, .channels = 4}, device()));
  program.bind("doubles", ks::Texture(array<double>({1, 0.25})));
  program.set("bias", 10, device());
  for (const bool software : {false, true}) {
    const ks::Texture image(std::vector<float>{0, 0, 0, 0}, {2, 2}, {.software = software}, device());
    EXPECT_EQ(image.uses_hardware(), on("cuda") && !software);
    program.bind("image", image);
    image.update(std::vector<float>{1, 2, 3, 4.0F + software});
    k({.threads = 1}, out);
    EXPECT_THAT(out.to_vector<float>(), ElementsAre(14 + software, 4, 0.2F, 0.25, 0));
    EXPECT_THAT(ks::Array(canvas.read()).to_vector<float>(), ElementsAre(0, 4 + software));
  }
  EXPECT_THAT(message_of([&] { program.bind("image", ks::Texture(zeros<int>(4).reshape({2, 2}))); }),
              HasSubstr("it is a 2-D texture of float32, and got a 2-D texture of int32"));
  EXPECT_THAT(message_of([&] { program.bind("canvas", ks::Texture(zeros<float>(4).reshape({2, 2}))); }),
              HasSubstr("make a Surface"));
  EXPECT_THAT(message_of([&] { program.bind("picture", canvas); }),
              HasSubstr("it has canvas, colors, doubles, image, unused"));
}

TEST_P(Textures, GiveIntegersAsTheyAreOrScaled) {
  const ks::Kernel k = kernel(R"(
    typedef cudaTextureObject_t Handle;
    __device__ short second(Handle from) { return tex2DLayered<short2>(from, 1, 0, 1).y; }
    __global__ void k(float* out, const Handle plain, cudaTextureObject_t scaled, cudaTextureObject_t halves) {
      float2 pair;
      tex1DLayered(&pair, scaled, 0.5f, 1);
      out[0] = second(plain), out[1] = pair.x, out[2] = pair.y, out[3] = tex3D<float>(halves, 0, 0, 7);
    })");
  EXPECT_EQ(k.parameters()[1].type_name(), "layered 2-D texture of int16x2");
  const ks::Array shorts = array<short>({0, 0, 0, 0, -32768, 32767, 5, -6});
  const ks::Array out = zeros<float>(4);
  for (const bool software : {false, true}) {
    const ks::Texture plain(shorts.reshape({2, 1, 2, 2}), {.layered = true, .channels = 2, .software = software});
    const ks::Texture scaled(shorts.reshape({2, 2, 2}), {.scaled = true, .layered = true, .channels = 2});
    const ks::Texture halves(array<ks::Half>({ks::Half(1), ks::Half(-2.5)}).reshape({2, 1, 1}), {.software = software});
    k({.threads = 1}, out, plain, scaled, halves);
    EXPECT_THAT(out.to_vector<float>(), ElementsAre(-6, -1, 1, -2.5));
    EXPECT_THAT(
        message_of([&] { k({.threads = 1}, out, scaled, scaled, halves); }),
        HasSubstr("'plain' is a layered 2-D texture of int16x2, and got a layered 1-D texture of int16x2, scaled"));
    EXPECT_THAT(message_of([&] { k({.threads = 1}, out, plain, scaled, out); }), HasSubstr("and got an array"));
    EXPECT_THAT(message_of([&] { k({.threads = 1}, plain, plain, scaled, halves); }), HasSubstr("and got a texture"));
  }
}

// Random bits hold NaNs with payloads, and subnormals.
TEST_P(Textures, SurfacesKeepEveryBit) {
  const std::pair<DType, const char*> types[] = {{DType::Int16, "short"},
                                                 {DType::Float32, "float"},
                                                 {DType::Float64, "double"},
                                                 {DType::Complex64, "cuFloatComplex"},
                                                 {DType::Complex128, "cuDoubleComplex"}};
  for (const auto& [dtype, name] : types) {
    const ks::Program program(R"(
      __global__ void k(const T* in, cudaSurfaceObject_t layers) {
        surf2DLayeredwrite(in[(blockIdx.x * 19 + threadIdx.y) * 19 + threadIdx.x], layers, threadIdx.x * sizeof(T), threadIdx.y, blockIdx.x);
      }
      __global__ void turn(cudaSurfaceObject_t layers, T* out) {
        surf2DLayeredread(&out[(blockIdx.x * 19 + threadIdx.y) * 19 + threadIdx.x], layers, threadIdx.y * sizeof(T), threadIdx.x, blockIdx.x);
      })",
                              {.values = {{"T", name}}});
    const auto size = static_cast<std::int64_t>(size_of(dtype));
    const ks::Array bytes = array(random_values<std::uint8_t>(2 * 19 * 19 * size, 0, 256)).reshape({2, 19, 19, size});
    const ks::Array in = ks::View(bytes.view().buffer(), dtype, {2, 19, 19});
    const auto bytes_of = [&](const ks::View& view) {
      return ks::Array(ks::View(view.buffer(), DType::UInt8, bytes.shape()));
    };
    for (const bool software : {false, true}) {
      const ks::Surface layers(zeros_like(in), {.layered = true, .software = software});
      const ks::Array out = zeros_like(in);
      kernel(program)({.grid = 2, .block = {19, 19}}, in, layers);
      kernel(program, "turn")({.grid = 2, .block = {19, 19}}, layers, out);
      EXPECT_TRUE(bytes_of(layers.read()).to_vector<std::uint8_t>() == bytes.to_vector<std::uint8_t>()) << name;
      EXPECT_TRUE(swapaxes(bytes_of(out), 1, 2).to_vector<std::uint8_t>() == bytes.to_vector<std::uint8_t>()) << name;
    }
  }
}

TEST_P(Textures, SurfacesHaveBoundaryModes) {
  const ks::Kernel k = kernel(R"(
    __global__ void k(cudaSurfaceObject_t row, int* out, int x) {
      surf1Dwrite(9, row, 8, cudaBoundaryModeZero);
      out[0] = surf1Dread<int>(row, 8, cudaBoundaryModeZero);
      out[1] = surf1Dread<int>(row, 40, cudaBoundaryModeClamp);
      out[2] = surf1Dread<int>(row, x);
    })");
  const ks::Array out = zeros<int>(3);
  for (const bool software : {false, true}) {
    k({.threads = 1}, ks::Surface(array<int>({1, 2}), {.software = software}), out, 0);
    EXPECT_THAT(out.to_vector<int>(), ElementsAre(0, 2, 1));
  }
  if (on("cpu")) {
    EXPECT_THAT(message_of<ks::KernelFaultError>([&] { k({.threads = 1}, ks::Surface(array<int>({1, 2})), out, 1); }),
                HasSubstr("not a multiple"));
  }
}

TEST_P(Textures, LargerThanTheHardwareAllowsStillWork) {
  const ks::Texture row(array(counting<float>(300000)), {.filter = ks::Filter::Linear});
  const ks::Array out = zeros<float>(1);
  kernel("__global__ void k(cudaTextureObject_t t, float* out) { *out = tex1D<float>(t, 299999); }")({.threads = 1},
                                                                                                     row, out);
  EXPECT_EQ(out.item<float>(), 299998.5);
}

TEST_P(Textures, RefuseOptionsThatDoNotSuit) {
  const auto refusal = [&](const ks::Array& texels, const ks::TextureOptions& options) {
    return message_of([&] { ks::Texture(texels, options); });
  };
  EXPECT_THAT(refusal(zeros<int>(4), {.filter = ks::Filter::Linear}), HasSubstr("only if they are scaled"));
  EXPECT_THAT(refusal(zeros<float>(4), {.scaled = true}), HasSubstr("8- and 16-bit"));
  EXPECT_THAT(refusal(zeros<float>(6).reshape({2, 3}), {.channels = 3}), HasSubstr("1, 2 or 4"));
  EXPECT_THAT(refusal(zeros<float>(4), {.layered = true}), HasSubstr("1 to 3 axes"));
  EXPECT_THAT(refusal(zeros<float>(0), {}), HasSubstr("extent"));
  EXPECT_THAT(refusal(zeros<float>(4), {.address = {AddressMode::Wrap, AddressMode::Clamp}}),
              HasSubstr("one address mode"));
  EXPECT_THAT(message_of([&] { ks::Texture(zeros<float>(4)).update(zeros<float>(5)); }), HasSubstr("shape (5,)"));
}
