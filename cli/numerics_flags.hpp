#pragma once

#include "common_flags.hpp"
#include "numerics_commands.hpp"

/// The flags of numerics_commands.hpp, in a header for the reason that solver_flags.hpp gives.
namespace kernsmith::cli {

inline CLI::App& add_data_flags(CLI::App& command, DataFlags& flags, const char* holds, const char* results) {
  add_value(command, "FILE", flags.file, "", holds)->required();
  if (results != nullptr)
    add_list(command, "--save", flags.saves, "WHAT=FILE", results + std::string("; FILE.npz takes all"));
  add_value(command, "--dtype", flags.dtype, "T", "float32 or float64; by default the file's, and float64 for a table");
  add_device_flag(command, flags.device);
  add_table_flags(command, flags.tables);
  return command;
}

inline CLI::App& add_nmf_flags(CLI::App& command, NmfFlags& flags) {
  add_data_flags(command, flags.data, "The matrix X", "Write W, H or residuals");
  add_value(command, "--rank", flags.rank, "R", "The number of components")->required();
  add_value(command, "--start", flags.start, "S", "svd (the default) or random")
      ->check(CLI::IsMember({"svd", "random"}));
  add_value(command, "--W", flags.w, "FILE", "The W to start from");
  add_value(command, "--H", flags.h, "FILE", "The H to start from");
  add_value(command, "--max-steps", flags.max_steps, "N", "The most steps; by default 200");
  add_value(command, "--tolerance", flags.tolerance, "T",
            "The part of the residual that ten steps must gain; by default 1e-4");
  add_seed_flag(command, flags.seed, "For the start; by default 0");
  add_value(command, "--plot", flags.plot, "FILE.svg", "Draw the residual's history");
  return command;
}

inline CLI::App& add_jacobi_flags(CLI::App& command, SpectralFlags& flags, const char* results) {
  add_data_flags(command, flags.data, "A matrix, or a stack of them", results);
  add_value(command, "--max-sweeps", flags.max_sweeps, "N", "The most sweeps; by default 300");
  command.add_flag("--no-check", flags.keep_going, "Give NaN for a matrix that fails, where otherwise all fails");
  return command;
}

inline void add_tridiagonal_flags(CLI::App& command, TridiagonalFlags& flags) {
  add_data_flags(command, flags.data, "The right-hand sides", nullptr);
  add_value(command, "--coefficients", flags.coefficients, "LIST", "b1,c1,a,b,c,an,bn or a,b,c");
  add_value(command, "--diagonals", flags.diagonals, "FILE", "Three columns: each row's lower, middle and upper entry")
      ->excludes("--coefficients");
  command.add_flag("--periodic", flags.periodic, "The first and the last row are neighbors");
  add_value(command, "--axis", flags.axis, "A", "Along which the systems lie; by default the last");
  add_value(command, "--save", flags.save, "FILE", "Where the solution goes; by default it is printed");
}

inline CLI::App& add_column_flags(CLI::App& command, DensityFlags& flags) {
  add_data_flags(command, flags.data, "A table, or a .npy", nullptr);
  add_value(command, "--column", flags.column, "C", "A name, or a number from 1");
  add_value(command, "--range", flags.range, "LOW:HIGH", "By default that of the data");
  add_value(command, "--plot", flags.plot, "FILE.svg", "Draw it");
  add_value(command, "--save", flags.save, "FILE", "Write it as a table; with neither this nor --plot it is printed");
  return command;
}

inline void add_kde_flags(CLI::App& command, DensityFlags& flags) {
  add_value(command, "--weights", flags.weights, "C", "The column of weights");
  add_value(command, "--bandwidth", flags.bandwidth, "H",
            "The kernel's standard deviation, or normal (the default), scott or silverman");
  add_value(command, "--method", flags.method, "M", "exact (the default) or binned")
      ->check(CLI::IsMember({"exact", "binned"}));
  add_value(command, "--points", flags.points, "N", "How many even points; by default 512");
  add_value(command, "--at", flags.at, "FILE", "The points themselves")->excludes("--points", "--range");
}

inline void add_snp_flags(CLI::App& command, SnpFlags& flags) {
  add_value(command, "FILES", flags.files, "", "WebSnapse's JSON; or a configuration, a matrix and rules")->required();
  add_value(command, "--runs", flags.runs, "N", "Make many runs, and count their outcomes");
  add_seed_flag(command, flags.seed, "For the choices among rules; by default 0");
  command.add_flag("--explore", flags.explore, "Find every reachable configuration")->excludes("--runs", "--seed");
  add_value(command, "--dot", flags.dot, "FILE.dot", "Explore, and write the graph; - prints it")
      ->excludes("--runs", "--seed");
  add_value(command, "--max-steps", flags.max_steps, "N", "The most steps; by default 1000, and 100000 in exploring");
  add_value(command, "--max-spikes", flags.max_spikes, "N", "The most in a neuron; by default 2^31 - 1");
  add_value(command, "--max-states", flags.max_states, "N", "The most configurations; by default 1e7");
  add_value(command, "--max-transitions", flags.max_transitions, "N", "The most that are tried; by default 1e10");
  add_list(command, "--save", flags.saves, "WHAT=FILE", "Write a result, such as spikes; FILE.npz takes all");
  add_device_flag(command, flags.device);
}

template <class AddWork>
void add_numerics_commands(const AddWork& add_work, const bool& json) {
  const auto nmf = std::make_shared<NmfFlags>();
  CLI::App& nonnegative =
      add_work("nmf", "Factor a matrix into two with no negative entry", [nmf, &json] { run_nmf(*nmf, false, json); });
  add_value(add_nmf_flags(nonnegative, *nmf), "--method", nmf->method, "M", "hals (the default) or multiplicative")
      ->check(CLI::IsMember({"hals", "multiplicative"}));
  add_nmf_flags(add_work("semi-nmf", "Factor a matrix so that the second factor has no negative entry",
                         [nmf, &json] { run_nmf(*nmf, true, json); }),
                *nmf);

  const auto spectral = std::make_shared<SpectralFlags>();
  add_jacobi_flags(
      add_work("eigh", "Find the eigenvalues of symmetric matrices", [spectral, &json] { run_eigh(*spectral, json); }),
      *spectral, "Write eigenvalues, eigenvectors or converged")
      .add_flag("--upper", spectral->upper, "Read the upper triangle, not the lower");
  add_jacobi_flags(
      add_work("svd", "Find the singular values of matrices", [spectral, &json] { run_svd(*spectral, json); }),
      *spectral, "Write U, S, Vh or converged")
      .add_flag("--no-full-matrices", spectral->is_thin, "Give U and Vh only a vector for each singular value");
  CLI::App& pca = add_work("pca", "Find principal components", [spectral, &json] { run_pca(*spectral, json); });
  add_data_flags(pca, spectral->data, "Samples in rows",
                 "Write components, scores, mean, singular_values, explained_variance or explained_variance_ratio");
  add_value(pca, "--components", spectral->components, "N", "How many; by default all");

  const auto system = std::make_shared<TridiagonalFlags>();
  add_tridiagonal_flags(add_work("tridiagonal", "Solve tridiagonal systems along an axis",
                                 [system, &json] { run_tridiagonal(*system, json); }),
                        *system);

  const auto density = std::make_shared<DensityFlags>();
  add_kde_flags(
      add_column_flags(
          add_work("kde", "Estimate the density of a column", [density, &json] { run_kde(*density, json); }), *density),
      *density);
  add_value(add_column_flags(add_work("histogram", "Count a column's values in bins",
                                      [density, &json] { run_histogram(*density, json); }),
                             *density),
            "--bins", density->bins, "N", "How many equal bins; by default 10");

  const auto snp = std::make_shared<SnpFlags>();
  add_snp_flags(add_work("snp", "Run or explore a spiking neural P system", [snp, &json] { run_snp(*snp, json); }),
                *snp);
}

}  // namespace kernsmith::cli
