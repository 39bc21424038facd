#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/cache.hpp>
#include <kernsmith/device.hpp>
#include <kernsmith/error.hpp>
#include <kernsmith/io.hpp>
#include <kernsmith/kernel.hpp>
#include <kernsmith/program.hpp>
#include <kernsmith/queue.hpp>
#include <kernsmith/version.hpp>
