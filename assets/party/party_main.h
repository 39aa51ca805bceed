// The module's way in. `party_call` follows the entry, and passes the call on to its FX.
#pragma once

namespace party {
inline ImU32 seed = 1;
}
extern "C" int rand() { return (party::seed = party::seed * 214013 + 2531011) >> 16 & RAND_MAX; }
extern "C" void srand(unsigned party_seed) { party::seed = party_seed; }

void party_call(ImDrawList*, ImVec2, ImVec4, float);

// Returns the recorded calls, as an ImVector.
extern "C" __attribute__((export_name("frame"))) void* party_frame(
    float width, float height, float x, float y, float left, float right, float time, int records) {
  static ImDrawList list;
  party::calls.clear(), list.vertices.clear();
  party::is_recording = records, party::now = time, party::frames++;
  list._VtxCurrentIdx = 0, list.canvas = ImRect(0, 0, width, height);
  list.Flags = list.recorded_flags = ImDrawFlags_AAFill | ImDrawFlags_AALines;
  party_call(&list, list.canvas.Max, ImVec4(x, y, left, right), time);
  list.flush();
  return &party::calls;
}
