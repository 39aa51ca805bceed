// Sliders, check boxes and colours. The window shows them, and entry.py writes their values here.
#pragma once

namespace party {
// As CONTROL in entry.py.
struct Control {
  char label[64];
  enum { FLOAT = 1, INT, CHECKBOX, RGB, RGBA } kind;
  int is_shown, is_set, was_set;
  double low, high, wanted[4], value[4], first[4];
};
__attribute__((weak)) Control controls[32];

template <class T> bool control(decltype(Control::kind) kind, const char* label, T* values, int count, double low, double high) {
  for (Control& each : controls) {
    if (!*each.label) strncpy(each.label, *label ? label : "##", sizeof each.label - 1);
    if (strncmp(each.label, *label ? label : "##", sizeof each.label - 1)) continue;
    bool has_changed = false;
    for (int i = 0; i < count; i++) {
      if (!each.kind) each.value[i] = each.first[i] = values[i];
      if (each.is_set || each.was_set) {
        values[i] = T(each.is_set ? each.wanted[i] : each.first[i]);
        has_changed |= values[i] != each.value[i];
      }
      each.value[i] = values[i];
    }
    each.kind = kind, each.low = low, each.high = high, each.is_shown = true, each.was_set = each.is_set;
    return has_changed;
  }
  return false;
}
}

namespace ImGui {
inline bool SliderFloat(const char* label, float* value, float low, float high, const char* = 0, int = 0) {
  return party::control(party::Control::FLOAT, label, value, 1, low, high);
}
inline bool SliderInt(const char* label, int* value, int low, int high, const char* = 0, int = 0) {
  return party::control(party::Control::INT, label, value, 1, low, high);
}
inline bool Checkbox(const char* label, bool* value) { return party::control(party::Control::CHECKBOX, label, value, 1, 0, 1); }
inline bool ColorEdit3(const char* label, float* colour, int = 0) { return party::control(party::Control::RGB, label, colour, 3, 0, 1); }
inline bool ColorEdit4(const char* label, float* colour, int = 0) { return party::control(party::Control::RGBA, label, colour, 4, 0, 1); }
}
