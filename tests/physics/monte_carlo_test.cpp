#include "physics/methods/monte_carlo.hpp"

#include <boost/random/sobol.hpp>
#include <set>

#include "tests/support/backends.hpp"
#include "tests/support/solve.hpp"

namespace scatterborn {
namespace {

Gaussians five() {
  return {{{0, 0, 0}, {2, 0.5, 0}, {-1, 1.8, 0.6}, {-1.1, -1.7, -0.4}, {0.3, 0.2, 2.1}}};
}
Lattice sampled_box() { return centred_lattice({40, 40, 40}, {0.34, 0.34, 0.34}); }

constexpr double k_at_100_kev = 89.83;

Problem sampled(const std::vector<double>& wavenumbers, bool averaged, std::uint64_t samples) {
  Problem problem = problem_at(wavenumbers);
  problem.beam.averaged = averaged;
  problem.integrals.integration = Integration::monte_carlo;
  problem.integrals.samples = samples;
  problem.precision.tolerance = 1e-7;
  return problem;
}

class Sampling : public OnEveryBackend {};
ON_EVERY_BACKEND(Sampling);

TEST_P(Sampling, TheIntervalCoversTheTruth95TimesIn100) {
  constexpr int seeds = 400;
  const Target target = five().on(host(), sampled_box());
  SpectrumCache cache(backend());
  for (const auto& [k, averaged] :
       {std::pair(0.1, false), {k_at_100_kev, false}, {0.1, true}, {k_at_100_kev, true}}) {
    Problem problem = sampled({k}, averaged, 8192);
    const std::array exact{five().sigma(problem.beam, k, 0), five().sigma(problem.beam, k, 1)};
    std::array<int, 2> covered{};
    double squares = 0;
    for (problem.integrals.seed = 0; problem.integrals.seed < seeds; ++problem.integrals.seed) {
      Born born(target, problem);
      born.attach(cache);
      Rows rows;
      born.solve(0, 1, rows, [](double) {});
      const auto& sigma = rows.totals[0].sigma;
      for (const int i : {0, 1}) {
        covered[i] += static_cast<int>(std::abs(sigma[i].value - exact[i]) <= sigma[i].sampling);
      }
      squares += std::pow(sigma[0].value / exact[0] - 1, 2);
    }
    const double rms = std::sqrt(squares / seeds);
    std::cout << "k = " << k << (averaged ? ", averaged" : ", fixed") << ": covered " << covered[0]
              << " and " << covered[1] << " of " << seeds << ", rms error " << rms << '\n';
    for (const int count : covered) {
      EXPECT_GE(count, 0.92 * seeds);
      EXPECT_LE(count, 0.98 * seeds);
    }
    EXPECT_LT(rms, 0.002);
  }
}

TEST_P(Sampling, OneSeedGivesOneResultOnAnyDeviceThreadsOrBatch) {
  const Target target = five().on(host(), sampled_box());
  for (const bool averaged : {false, true}) {
    Problem problem = sampled({0.7, 5, k_at_100_kev}, averaged, 50'000);
    problem.integrals.seed = 7;
    const Rows together = solve(backend(), target, problem);
    const ThreadCount one_thread(1);
    const Rows on_host = solve(host(), target, problem);

    SpectrumCache cache(backend());
    Born born(target, problem);
    born.attach(cache);
    for (std::size_t e = 0; e < 3; ++e) {
      Rows alone;
      born.solve(e, 1, alone, [](double) {});
      const Budget& sigma = together.totals[e].sigma[0];
      EXPECT_EQ(together.totals[e].samples, 50'016U);
      EXPECT_EQ(alone.totals[0].sigma[0].value, sigma.value);
      EXPECT_EQ(alone.totals[0].sigma[0].sampling, sigma.sampling);
      EXPECT_NEAR(on_host.totals[e].sigma[0].value, sigma.value, 1e-11 * sigma.value);
    }
  }
}

TEST_P(Sampling, GoesOnUntilTheAccuracyIsMet) {
  const Target target = five().on(host(), sampled_box());
  Problem problem = sampled({4}, false, 0);
  problem.integrals.minimum = 0.1;
  problem.precision.accuracy = 1e-4;
  const Totals totals = solve(backend(), target, problem).totals[0];
  const double exact = five().sigma(problem.beam, 4, 0, 8 * std::sin(0.05));
  EXPECT_GT(totals.samples, 8192U);
  EXPECT_LT(totals.sigma[0].sampling, 1e-4 * exact);
  EXPECT_NEAR(totals.sigma[0].value, exact, 1e-4 * exact);
}

TEST_P(Sampling, ServesASphericalTargetWithNoGrid) {
  const FormulaTarget yukawa(FormulaSource{"exp(-r) / r", "test"}, std::nullopt,
                             Field::potential_energy);
  const Totals totals =
      solve(backend(), yukawa.build(host(), {}), sampled({30}, false, 8192)).totals[0];
  EXPECT_NEAR(totals.sigma[0].value, 16 * pi / 3601, 2 * totals.sigma[0].sampling);
  EXPECT_LT(totals.sigma[0].sampling, 1e-3 * totals.sigma[0].value);
}

TEST(Sobol, RunsVisitEachPointOfTheSequenceOnce) {
  using Point = std::array<std::uint32_t, 3>;
  const auto visited = [](std::uint32_t first, std::uint32_t end) {
    std::multiset<Point> points;
    const SobolWork work = plan_sobol_points(5, 3, first, end, 7);
    for (const auto [index, start, count] : work.runs) {
      const SobolNet& net = work.nets[index];
      for (std::uint32_t step = start; step < start + count; ++step) {
        Point point =
            std::to_array(net.start[std::ranges::find(net.replicate, 3) - net.replicate].bits);
        for (std::uint32_t bit = 0; bit < 96; ++bit) {
          point[bit / 32] ^=
              (((step ^ (step >> 1U)) >> (bit % 32)) & 1U) * net.directions[bit / 32][bit % 32];
        }
        points.insert(point);
      }
    }
    return points;
  };
  const Point shift = *visited(0, 1).begin();
  std::multiset<Point> expected{shift};
  boost::random::sobol_engine<std::uint32_t, 32> engine(3);
  while (expected.size() < 1024) {
    expected.insert({shift[0] ^ engine(), shift[1] ^ engine(), shift[2] ^ engine()});
  }
  std::multiset<Point> found = visited(0, 333);
  found.merge(visited(333, 1024));
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace scatterborn
