// Compares the programs in examples/ with reference computations on the host.
#include <cmath>
#include <sstream>

#include "tests/support/images.hpp"
#include "tests/support/workspace.hpp"

namespace kumiko::test {
namespace {

std::string get_example_path(const std::string& name) { return get_source_path("examples/" + name + ".kmk"); }

TEST(Examples, BlurMatchesGaussianWithClampedEdges) {
  const Workspace workspace;
  for (const auto& [width, height, engine] : {std::tuple(100, 9, "rtl"), {1024, 20, "isim"}, {4, 1, "isim"}}) {
    const TestImage image = TestImage::make_noise(width, height, 1, 5);
    workspace.write_file("in.pgm", image.encode_netpbm());
    workspace.expect_success({"run", get_example_path("blur"), "-D", fmt::format("__IMAGE_WIDTH={}", width), "-D",
                              fmt::format("__IMAGE_HEIGHT={}", height), "--in", "hru=in.pgm", "--in", "hru=in.pgm",
                              "--out", "htu=a.pgm", "--out", "htu=b.pgm", "--engine", engine, "--set",
                              "cores.*.lanes=1"});
    const TestImage blurred = image.map_pixels([&](int x, int y, int) {
      int total = 8;
      for (const int dy : {-1, 0, 1})
        for (const int dx : {-1, 0, 1})
          total += (2 - std::abs(dx)) * (2 - std::abs(dy)) * image.get_pixel(x + dx, y + dy);
      return total / 16;
    });
    EXPECT_TRUE(workspace.read_file("a.pgm") == blurred.encode_netpbm()) << width;
    EXPECT_TRUE(workspace.read_file("b.pgm") == blurred.encode_netpbm()) << width;
  }
}

TEST(Examples, BlockCopyCopiesSquareRegion) {
  const Workspace workspace;
  const TestImage image = TestImage::make_noise(300, 225, 3, 8);
  workspace.write_file("in.ppm", image.encode_netpbm());
  workspace.run_on_both_engines({get_example_path("block_copy"), "--in", "hru=in.ppm", "--out", "htu=out.ppm"});
  const TestImage copied = image.map_pixels([&](int x, int y, int channel) {
    const int shift = x >= 128 && x < 192 && y >= 128 && y < 192 ? 96 : 0;
    return image.get_pixel(x - shift, y - shift, channel);
  });
  EXPECT_TRUE(workspace.read_file("out.ppm") == copied.encode_netpbm());
}

TEST(Examples, TilesOverlapDmaWithComputation) {
  const Workspace workspace;
  const TestImage image = TestImage::make_noise(256, 192, 1, 9);
  workspace.write_file("in.pgm", image.encode_netpbm());
  workspace.expect_success({"measure", get_example_path("tiles"), "--in", "hru=in.pgm", "--out", "htu=out.pgm",
                            "--json", "m.json", "--set", "cores.main.lanes=2"});
  const TestImage blurred = image.map_pixels([&](int x, int y, int) {
    const auto get_neighbour = [&](int dx) { return image.get_pixel(x + dx, y); };
    return x < 2 || x >= 254 ? get_neighbour(0)
                             : (get_neighbour(-2) + 4 * get_neighbour(-1) + 6 * get_neighbour(0) +
                                4 * get_neighbour(1) + get_neighbour(2) + 8) /
                                   16;
  });
  EXPECT_TRUE(workspace.read_file("out.pgm") == blurred.encode_netpbm());
  const nlohmann::json core = workspace.read_json("m.json")["processes"][0];
  EXPECT_GE(core["dma_active"], 2 * 256 * 192 / 8);
  EXPECT_LT(core["wait_dma"], core["dma_active"].get<int>() / 10);
}

TEST(Examples, PrimesInCFitTheIcebreaker) {
  const Workspace workspace;
  const Arguments program = {get_source_path("examples/primes.c"), "--board", "icebreaker"};
  EXPECT_THAT(workspace.run_on_both_engines(program).output, testing::StartsWith("1229 primes below 10000, in "));
  EXPECT_THAT(workspace.run_kumiko(Arguments{"build", "-o", "out"} + program).errors,
              testing::Not(HasSubstr("warning")));
}

TEST(Examples, FirIsATriangularFilter) {
  const Workspace workspace;
  std::vector<double> samples(200);
  std::string text;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    samples[index] = (0.6 * std::sin(0.05 * static_cast<double>(index))) + (index % 2 == 0 ? 0.3 : -0.3);
    text += fmt::format("{}\n", samples[index]);
  }
  workspace.write_file("in.txt", text);
  workspace.run_on_both_engines(
      {get_example_path("fir"), "--in", "samples=in.txt", "--out", "smooth=out.txt", "--set", "cores.*.lanes=2"});
  std::istringstream output_stream(workspace.read_file("out.txt"));
  const std::vector<double> filtered{std::istream_iterator<double>(output_stream), {}};
  ASSERT_EQ(filtered.size(), samples.size());
  for (std::size_t index = 0; index < samples.size(); ++index) {
    double expected = 0;
    for (std::size_t tap = 0; tap < 16 && tap <= index; ++tap)
      expected += samples[index - tap] * static_cast<double>(std::min(tap + 1, 16 - tap)) / 72;
    EXPECT_NEAR(filtered[index], expected, 10.0 / 32768) << index;
  }
}

// A detector's output is max(0, sum - 1), with weight 1 for pixels on its line and -0.33 for the others.
TEST(Examples, NetworkClassifiesLines) {
  const Workspace workspace;
  workspace.write_file("tiles.txt",
                       "0 0 0 0  1 1 1 1  0 0 0 0  0 0 0 0\n"
                       "0 0 .5 0  0 0 .5 0  0 0 .5 0  0 0 .5 0\n"
                       "0 0 0 1  0 0 1 0  0 1 0 0  1 0 0 0\n"
                       "0 0 0 0  0 1 0 0  0 0 0 0  0 0 0 0\n");
  EXPECT_EQ(
      workspace
          .run_on_both_engines({get_example_path("network"), "--in", "pixels=tiles.txt", "--set", "cores.*.lanes=1"})
          .output,
      "horizontal 3.000000\nvertical 1.000000\ndiagonal 3.000000\nnothing 0.000000\n");
}

TEST(Examples, BlinkTogglesLedEveryHalfPeriod) {
  const Workspace workspace;
  const auto expect_changes = [&](std::size_t count, std::uint64_t interval_cycles) {
    const nlohmann::json changes = workspace.read_json("report.json")["led"];
    ASSERT_EQ(changes.size(), count);
    for (std::size_t index = 1; index < count; ++index) {
      EXPECT_EQ(changes[index]["value"], 1 - (index % 2));
      EXPECT_EQ(changes[index]["cycle"], changes[0]["cycle"].get<std::uint64_t>() + (index * interval_cycles));
    }
  };
  workspace.expect_error({"run", get_example_path("blink"), "--board", "icebreaker", "--max-cycles", "61000000",
                          "--report", "report.json"},
                         1, "main waits for its timer");
  expect_changes(10, 6'000'000);
  workspace.run_on_both_engines(
      {get_example_path("blink"), "--board", "icebreaker", "-D", "HALF_PERIOD_MS=1", "--max-cycles", "50000"});
  expect_changes(4, 12'000);
}

}  // namespace
}  // namespace kumiko::test
