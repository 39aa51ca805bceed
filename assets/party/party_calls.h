// The other ImGui:: calls that entries make. The canvas is the only window, and has no keyboard.
#pragma once

// CRC-32, as in 2020.
inline ImGuiID ImHashData(const void* data, size_t size, ImU32 seed = 0) {
  ImU32 crc = ~seed;
  for (size_t i = 0; i < size; i++) {
    crc ^= ((const ImU8*)data)[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
  }
  return ~crc;
}
inline ImGuiID ImHashStr(const char* text, size_t size = 0, ImU32 seed = 0) { return ImHashData(text, size ? size : strlen(text), seed); }

enum { ImGuiMouseButton_Left, ImGuiMouseButton_Right, ImGuiMouseButton_Middle };

namespace party {
inline ImDrawList list;

inline void follow_mouse(ImVec2 size, ImVec4 mouse) {
  ImGuiIO& io = ImGui::GetIO();
  ImVec2 place = size * ImVec2(mouse.x, mouse.y);
  io.MouseDelta = frames > 1 ? place - io.MousePos : ImVec2();
  io.DisplaySize = size, io.MousePos = place;
  for (int button = 0; button < 5; button++) {
    float held = io.MouseDownDuration[button] = button > 1 ? -1 : button ? mouse.w : mouse.z;
    bool was_down = io.MouseDown[button], is_down = io.MouseDown[button] = held >= 0;
    io.MouseClicked[button] = is_down && !was_down, io.MouseReleased[button] = was_down && !is_down;
  }
}
}

namespace ImGui {
inline ImGuiID GetID(const char* text, const char* end = 0) { return ImHashStr(text, end ? end - text : 0); }
inline ImGuiID GetID(const void* address) { return ImHashData(&address, sizeof address); }
inline ImGuiID GetID(int number) { return ImHashData(&number, sizeof number); }
inline ImVec2 GetMousePos() { return GetIO().MousePos; }
inline bool IsMouseDown(int button) { return GetIO().MouseDown[button]; }
inline bool IsMouseClicked(int button, bool = false) { return GetIO().MouseClicked[button]; }
inline bool IsMouseReleased(int button) { return GetIO().MouseReleased[button]; }
inline bool IsMouseHoveringRect(ImVec2 low, ImVec2 high, bool = true) { return ImRect(low, high).Contains(GetMousePos()); }
inline float GetTextLineHeight() { return 13; }

#define PARTY_ANSWER(name, answer) template <class... Any> auto name(const Any&...) { return answer; }
PARTY_ANSWER(GetWindowDrawList, &party::list) PARTY_ANSWER(GetForegroundDrawList, &party::list)
PARTY_ANSWER(GetBackgroundDrawList, &party::list)
PARTY_ANSWER(GetWindowPos, ImVec2()) PARTY_ANSWER(GetCursorScreenPos, ImVec2()) PARTY_ANSWER(GetItemRectMin, ImVec2())
PARTY_ANSWER(GetWindowSize, GetIO().DisplaySize) PARTY_ANSWER(GetItemRectMax, GetIO().DisplaySize)
PARTY_ANSWER(GetContentRegionAvail, GetIO().DisplaySize)
PARTY_ANSWER(Begin, true) PARTY_ANSWER(IsItemHovered, true) PARTY_ANSWER(IsWindowHovered, true)
PARTY_ANSWER(Button, false) PARTY_ANSWER(IsKeyDown, false) PARTY_ANSWER(IsKeyPressed, false)
PARTY_ANSWER(End, void()) PARTY_ANSWER(Text, void()) PARTY_ANSWER(TextUnformatted, void())
PARTY_ANSWER(SameLine, void()) PARTY_ANSWER(Separator, void()) PARTY_ANSWER(Spacing, void())
PARTY_ANSWER(PushID, void()) PARTY_ANSWER(PopID, void()) PARTY_ANSWER(SetTooltip, void())
PARTY_ANSWER(PushItemWidth, void()) PARTY_ANSWER(PopItemWidth, void()) PARTY_ANSWER(SetNextItemWidth, void())
#undef PARTY_ANSWER
}
