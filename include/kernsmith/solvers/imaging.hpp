#pragma once

/// Images are arrays of (height, width) or (height, width, channels), of any real type. x is the column and y the row,
/// and the centers of pixels lie at whole numbers. Work runs on the device of the arrays, and bad input is an
/// ArgumentError.
#include <kernsmith/solvers/imaging/correlation.hpp>
#include <kernsmith/solvers/imaging/filters.hpp>
#include <kernsmith/solvers/imaging/frames.hpp>
#include <kernsmith/solvers/imaging/lensing.hpp>
#include <kernsmith/solvers/imaging/pansharpening.hpp>
#include <kernsmith/solvers/imaging/subsets.hpp>
#include <kernsmith/solvers/imaging/tracking.hpp>
#include <kernsmith/solvers/imaging/warp.hpp>
