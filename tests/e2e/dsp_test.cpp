// The DSP library must match its definitions, evaluated on the host, from both languages.
#include <algorithm>
#include <complex>
#include <numbers>
#include <random>
#include <sstream>

#include <fmt/format.h>

#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

using DspSamples = std::vector<int>;

DspSamples draw_dsp_samples(std::mt19937& random, std::size_t count, int limit) {
  DspSamples samples(count);
  for (int& sample : samples) sample = static_cast<int>(random() % ((2 * limit) + 1)) - limit;
  return samples;
}

DspSamples parse_dsp_samples(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<int>(stream), {}};
}

int round_dsp_sum(std::int64_t sum, int shift) {
  return static_cast<int>(std::clamp<std::int64_t>((sum + (1 << (shift - 1))) >> shift, -32768, 32767));
}

void expect_transform(const DspSamples& real, const DspSamples& imaginary, const DspSamples& output) {
  const std::size_t count = real.size();
  ASSERT_EQ(output.size(), 2 * count);
  for (std::size_t bin = 0; bin < count; bin += (count / 128) | 1) {
    std::complex<double> expected;
    for (std::size_t index = 0; index < count; ++index)
      expected +=
          std::complex<double>(real[index], imaginary[index]) *
          std::polar(1.0 / static_cast<double>(count),
                     -2 * std::numbers::pi * static_cast<double>(index * bin % count) / static_cast<double>(count));
    ASSERT_LT(std::abs(expected - std::complex<double>(output[bin], output[count + bin])), 6)
        << count << " points, bin " << bin;
  }
}

TEST(DspLibrary, TransformsEverySizeInC) {
  std::mt19937 random(1);
  const DspSamples real = draw_dsp_samples(random, 4096, 22'000);
  const DspSamples imaginary = draw_dsp_samples(random, 4096, 22'000);
  const Workspace workspace;
  workspace.write_file("a.c", fmt::format(R"(#include <kumiko_dsp.h>
#include <stdio.h>
const int16_t input[2][4096] = {{{{{}}}, {{{}}}}};
int16_t points[2][4096];
uint32_t tables[DSP_FFT_WORDS(4096)];
int main(void) {{
  for (int count = 8; count <= 4096; count *= 2) {{
    for (int i = 0; i < count; i++) points[0][i] = input[0][i], points[1][i] = input[1][i];
    dsp_fft(points[0], points[1], count, tables);
    for (int i = 0; i < 2 * count; i++) printf("%d ", points[i / count][i % count]);
    puts("");
  }}
  return dsp_fft(points[0], points[1], 24, tables);
}})",
                                          fmt::join(real, ","), fmt::join(imaginary, ",")));
  std::istringstream lines(workspace.expect_success({"run", "a.c"}));
  for (std::ptrdiff_t count = 8; count <= 4096; count *= 2) {
    std::string line;
    std::getline(lines, line);
    expect_transform({real.begin(), real.begin() + count}, {imaginary.begin(), imaginary.begin() + count},
                     parse_dsp_samples(line));
  }
}

TEST(DspLibrary, TransformsOnIcebreakerInKumiko) {
  std::mt19937 random(2);
  const DspSamples real = draw_dsp_samples(random, 256, 22'000);
  const DspSamples imaginary = draw_dsp_samples(random, 256, 22'000);
  const Workspace workspace;
  workspace.write_file("a.kmk", fmt::format(R"(core main {{
  vector<i16, 256> real = {{{}}}, imaginary = {{{}}};
  initialize {{ dsp_fft(real, imaginary); print(real, " ", imaginary); }}
}})",
                                            fmt::join(real, ","), fmt::join(imaginary, ",")));
  expect_transform(real, imaginary,
                   parse_dsp_samples(workspace.expect_success({"run", "a.kmk", "--board", "icebreaker"})));
}

TEST(DspLibrary, FiltersAndMultipliesExactly) {
  constexpr std::size_t kTaps = 19;
  constexpr std::size_t kChannels = 12;
  std::mt19937 random(3);
  const DspSamples input = draw_dsp_samples(random, 240, 32'767);
  const DspSamples factors = draw_dsp_samples(random, 5 * kChannels, 9000);
  DspSamples expected;
  for (std::size_t index = 0; index + kTaps <= input.size(); ++index) {
    std::int64_t sum = 0;
    for (std::size_t tap = 0; tap < kTaps; ++tap) sum += std::int64_t{factors[tap]} * input[index + kTaps - 1 - tap];
    expected.push_back(round_dsp_sum(sum, 15));
  }
  const std::size_t first_frame = expected.size();
  for (std::size_t index = 0; index < input.size(); ++index) {
    std::int64_t sum = 0;
    for (std::size_t delay = 0; delay < 3 && delay * kChannels <= index; ++delay) {
      sum += std::int64_t{factors[(delay * kChannels) + (index % kChannels)]} * input[index - (delay * kChannels)];
      if (delay > 0)
        sum -= std::int64_t{factors[((2 + delay) * kChannels) + (index % kChannels)]} *
               expected[first_frame + index - (delay * kChannels)];
    }
    expected.push_back(round_dsp_sum(sum, 14));
  }
  for (std::size_t element = 0; element < 100; ++element) {
    std::int64_t sum = 0;
    for (std::size_t index = 0; index < 12; ++index)
      sum += std::int64_t{factors[(element / 20 * 12) + index]} * input[(index * 20) + (element % 20)];
    expected.push_back(round_dsp_sum(sum, 15));
  }

  const Workspace workspace;
  workspace.write_file("a.kmk", fmt::format(R"(core main {{
  vector<i16, 240> input = {{{}}}, output;
  vector<i16, 60> factors = {{{}}};
  vector<i16, 48> state;
  vector<vector<i16, 12>, 5> left;
  vector<vector<i16, 20>, 12> right;
  vector<vector<i16, 20>, 5> product;
  initialize {{
    dsp_fir(output[0 : 222], input, factors[0 : 19]);
    print(output[0 : 222]);
    for (i32 block = 0; block < 2; block++) dsp_biquads(output[120 * block : 120], input[120 * block : 120], factors, state);
    print(output);
    for (i32 row = 0; row < 5; row++) left[row] = factors[12 * row : 12];
    for (i32 row = 0; row < 12; row++) right[row] = input[20 * row : 20];
    dsp_matrix_product(product, left, right);
    for (i32 row = 0; row < 5; row++) print(product[row]);
  }}
}})",
                                            fmt::join(input, ","), fmt::join(factors, ",")));
  for (const char* lanes : {"cores.main.lanes=0", "cores.main.lanes=2"})
    EXPECT_EQ(parse_dsp_samples(workspace.expect_success({"run", "a.kmk", "--set", lanes})), expected) << lanes;
}

TEST(DspLibrary, RejectsVectorsOfTheWrongSize) {
  const Workspace workspace;
  const auto expect_rejected = [&](const std::string& call, const std::string& message) {
    workspace.write_file("a.kmk",
                         "global { vector<i16, 16> shared; } core main { vector<i16, 16> a, b; vector<i16, 12> c; "
                         "vector<u8, 16> bytes; initialize { " +
                             call + "; } }");
    workspace.expect_error({"run", "a.kmk"}, 2, message);
  };
  expect_rejected("dsp_fft(c, a[0 : 12])", "a power of two");
  expect_rejected("dsp_fft(a, a)", "does not overlap");
  expect_rejected("dsp_fft(a, shared)", "local memory");
  expect_rejected("dsp_fft(a, bytes)", "a vector of i16");
  expect_rejected("dsp_fir(a, b, c)", "a vector of 27 samples");
}

}  // namespace
}  // namespace kumiko::test
