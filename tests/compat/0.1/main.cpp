// compat PART FILES: runs one part in the current folder. FILES is the folder of the stored files.
#include <cstdio>
#include <string>

void kernels();
void arrays();
void simulations(const std::string& files);
void analyses();

int main(int count, char** words) {
  const std::string part = count == 3 ? words[1] : "";
  if (part == "kernels") {
    kernels();
  } else if (part == "arrays") {
    arrays();
  } else if (part == "simulations") {
    simulations(words[2]);
  } else if (part == "analyses") {
    analyses();
  } else {
    return 2;
  }
  std::puts("ok");
}
