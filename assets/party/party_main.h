// The module's ways in, which entry.py calls. `party_call` follows the entry, and calls its FX.
#pragma once

namespace party {
inline ImU32 seed = 1;
struct Inputs { float width, height, x, y, left, right, time, records; };
__attribute__((weak)) Inputs inputs;
// The entry's numbers, each in its own type. Being weak, they are unknown to the optimiser.
__attribute__((weak)) ImU64 numbers[NUMBERS];
// For each number: 0 if it was never read, 1 if it was, and 2 if it was in the latest frame.
inline ImU8 reads[NUMBERS];
}
extern "C" int rand() { return (party::seed = party::seed * 214013 + 2531011) >> 16 & RAND_MAX; }
extern "C" void srand(unsigned party_seed) { party::seed = party_seed; }

// rewriting.py puts a call of one of these in the place of each number.
template <class T> __attribute__((always_inline)) inline T party_number(T, int index) {
  return party::reads[index] = 2, *(T*)(party::numbers + index);
}
template <class T> __attribute__((always_inline)) constexpr T party_number_or_constant(T written, int index) {
  return __builtin_is_constant_evaluated() ? written : party_number(written, index);
}

// The first entries took the mouse as an ImVec2.
struct party_mouse : ImVec4 {
  operator ImVec2() const { return {x, y}; }
};
inline float party_now() { return party::now; }
void party_call(ImDrawList*, ImVec2, party_mouse);

// Keeps 256 KB free above FX's variables. A dragged count often outgrows a local array, which would
// then overwrite FX's arguments and the constants that follow the stack, and spoil all later frames.
namespace party {
__attribute__((weak)) int stack_room_size = 256 << 10;
__attribute__((weak)) void* stack_room;
}
#define party_leave_stack_room() party::stack_room = __builtin_alloca(party::stack_room_size)

// As Addresses in sandbox.py.
extern "C" __attribute__((export_name("addresses"))) const void* party_addresses() {
  using namespace party;
  static const void* const addresses[] = {&inputs, numbers, reads, controls, &order, tables, &pool};
  return addresses;
}

extern "C" __attribute__((export_name("frame"))) void party_frame() {
  using namespace party;
  auto [width, height, x, y, left, right, time, records] = inputs;
  for (auto& table : tables) table.clear();
  for (ImU8& read : reads) read = read != 0;
  for (Control& control : controls) control.is_shown = false;
  order.clear(), pool.clear(), list.vertices.clear();
  is_recording = records, now = time, frames++;
  list._VtxCurrentIdx = 0, list.canvas = ImRect(0, 0, width, height);
  list.Flags = list.recorded_flags = ImDrawFlags_AAFill | ImDrawFlags_AALines;
  follow_mouse(list.canvas.Max, {x, y, left, right});
  party_call(&list, list.canvas.Max, {{x, y, left, right}});
  list.flush();
}
