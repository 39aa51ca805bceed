// What a party entry sees of Dear ImGui. Calls on ImDrawList are recorded here, and then made on a
// real one by playback.py. methods.py lists their arguments.
#pragma once
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Many entries were written on Windows, and divide by 32768.
#undef RAND_MAX
#define RAND_MAX 32767

#define IM_PI 3.14159265358979323846f
#define IM_ARRAYSIZE(array) ((int)(sizeof(array) / sizeof(*(array))))
#define IM_COUNTOF IM_ARRAYSIZE
#define IM_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#define IM_UNUSED(value) ((void)(value))
#define IM_FLOOR(value) ((float)(int)(value))
#define IM_ROUND(value) ((float)(int)((value) + 0.5f))
#define IM_COL32_R_SHIFT 0
#define IM_COL32_G_SHIFT 8
#define IM_COL32_B_SHIFT 16
#define IM_COL32_A_SHIFT 24
#define IM_COL32_A_MASK 0xFF000000
// A negative float wraps, as it does on a PC.
#define IM_COL32(r, g, b, a) \
  ((ImU32)(ImS64)(a) << 24 | (ImU32)(ImS64)(b) << 16 | (ImU32)(ImS64)(g) << 8 | (ImU32)(ImS64)(r))
#define IM_COL32_WHITE 0xFFFFFFFF
#define IM_COL32_BLACK 0xFF000000
#define IM_COL32_BLACK_TRANS 0u

typedef int8_t ImS8;
typedef uint8_t ImU8;
typedef int16_t ImS16;
typedef uint16_t ImU16, ImWchar;
typedef int32_t ImS32;
typedef uint32_t ImU32, ImDrawIdx, ImGuiID;
typedef int64_t ImS64;
typedef uint64_t ImU64;
typedef int ImDrawFlags, ImDrawCornerFlags, ImDrawListFlags;

struct ImVec2 {
  float x, y;
  constexpr ImVec2() : x(0), y(0) {}
  constexpr ImVec2(float across, float down) : x(across), y(down) {}
  float& operator[](size_t axis) { return axis ? y : x; }
  float operator[](size_t axis) const { return axis ? y : x; }
};

struct ImVec4 {
  float x, y, z, w;
  constexpr ImVec4() : x(0), y(0), z(0), w(0) {}
  constexpr ImVec4(float a, float b, float c, float d) : x(a), y(b), z(c), w(d) {}
};

#include "party_maths.h"

struct ImFont {
  float FontSize = 13;
};

struct ImGuiIO {
  float DeltaTime = 1 / 60.f, Framerate = 60, MouseWheel = 0, MouseDownDuration[5] = {};
  ImVec2 DisplaySize, MousePos, MouseDelta;
  bool MouseDown[5] = {}, MouseClicked[5] = {}, MouseReleased[5] = {};
  bool KeyCtrl = false, KeyShift = false, KeyAlt = false;
};

namespace party {
inline float now;
inline int frames;
inline ImU32 byte_of(float share) { return ImU32(ImSaturate(share) * 255 + 0.5f); }
}

namespace ImGui {
inline ImU32 ColorConvertFloat4ToU32(const ImVec4& c) {
  using party::byte_of;
  return IM_COL32(byte_of(c.x), byte_of(c.y), byte_of(c.z), byte_of(c.w));
}
inline ImVec4 ColorConvertU32ToFloat4(ImU32 c) {
  return ImVec4((c & 255) / 255.f, (c >> 8 & 255) / 255.f, (c >> 16 & 255) / 255.f, (c >> 24) / 255.f);
}
inline void ColorConvertHSVtoRGB(float h, float s, float v, float& r, float& g, float& b) {
  auto channel = [=](float start) {
    float sixths = fmodf(start + (h - floorf(h)) * 6, 6);
    return v - v * s * ImSaturate(ImMin(sixths, 4 - sixths));
  };
  r = channel(5), g = channel(3), b = channel(1);
}
inline void ColorConvertRGBtoHSV(float r, float g, float b, float& h, float& s, float& v) {
  float range = (v = ImMax(r, ImMax(g, b))) - ImMin(r, ImMin(g, b));
  float sixths = !range ? 0 : v == r ? (g - b) / range : v == g ? 2 + (b - r) / range : 4 + (r - g) / range;
  h = sixths / 6 + (sixths < 0), s = v ? range / v : 0;
}
inline ImU32 GetColorU32(const ImVec4& colour) { return ColorConvertFloat4ToU32(colour); }
inline ImU32 GetColorU32(ImU32 colour) { return colour; }
inline double GetTime() { return party::now; }
inline int GetFrameCount() { return party::frames; }
inline ImGuiIO& GetIO() { static ImGuiIO io; return io; }
inline ImFont* GetFont() { static ImFont font; return &font; }
inline float GetFontSize() { return 13; }
inline ImVec2 GetFontTexUvWhitePixel() { return {}; }
// For one line. Every letter of the default font is 7 pixels wide.
inline ImVec2 CalcTextSize(const char* text, const char* end = 0) {
  return ImVec2(7.f * (end ? end - text : strlen(text)), 13);
}
}

struct ImColor {
  ImVec4 Value;
  ImColor() {}
  ImColor(float r, float g, float b, float a = 1) : Value(r, g, b, a) {}
  ImColor(int r, int g, int b, int a = 255) : Value(r / 255.f, g / 255.f, b / 255.f, a / 255.f) {}
  ImColor(ImU32 packed) : Value(ImGui::ColorConvertU32ToFloat4(packed)) {}
  ImColor(const ImVec4& colour) : Value(colour) {}
  // The glass passes three floats and a double, which only some compilers accept without this.
  template <class R, class G, class B, class A = float>
    requires(__is_floating_point(R) && __is_floating_point(G) && __is_floating_point(B))
  ImColor(R r, G g, B b, A a = 1) : Value(r, g, b, a) {}
  operator ImU32() const { return ImGui::ColorConvertFloat4ToU32(Value); }
  operator ImVec4() const { return Value; }
  void SetHSV(float h, float s, float v, float a = 1) { *this = HSV(h, s, v, a); }
  static ImColor HSV(float h, float s, float v, float a = 1) {
    ImColor colour(0.f, 0.f, 0.f, a);
    ImGui::ColorConvertHSVtoRGB(h, s, v, colour.Value.x, colour.Value.y, colour.Value.z);
    return colour;
  }
};

#include "party_draw_list.h"
#include "party_controls.h"
#include "party_calls.h"
#include "party_windows.h"
