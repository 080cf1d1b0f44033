#include <random_numbers.h>
