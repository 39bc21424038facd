#pragma once

#include <kernsmith/view.hpp>

/// Work for the vendors' libraries, on the default queue. KERNSMITH_LIBRARIES=0 switches them off.
namespace kernsmith::detail {

bool has_gemm(const Device& device);
bool has_fft(const Device& device);

/// Whether a library can read this stack of matrices as it lies.
bool suits_gemm(const View& matrices);

/// `c = a @ b` for stacks of one length and one type, floating or complex but not half. `c` is contiguous, and nothing
/// is empty. Returns false, having done nothing, if they are too large for a library.
bool library_gemm(const View& c, const View& a, const View& b);

/// The transform over the last `rank` axes of contiguous arrays, without scaling; one of them may be real. A complex
/// `from` with a real `to` must have the symmetry of a real array's transform, and is overwritten.
void library_fft(const View& to, const View& from, int rank, bool inverse);

}  // namespace kernsmith::detail
