// How the symbols module answers the question "debugInfo": one line that says what was wrong with the file, which is
// empty if nothing was, and then protobuf fields with these numbers.
#pragma once

enum {
  // These two are counted from 1, each kind for itself, and come first. Names are as the file has them, mangled or not.
  TC_ANSWER_NAME = 1,
  TC_ANSWER_FILE = 2,
  // Varints: the address's place in the question, and then a name, a file and a line for each function there,
  // innermost first. 0 stands for unknown.
  TC_ANSWER_ADDRESS = 3,
};
