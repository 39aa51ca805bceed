// The operators, helpers and containers that entries take from imgui_internal.h.
#pragma once

#define PARTY_OPERATOR(sign) \
  inline ImVec2 operator sign(const ImVec2& a, const ImVec2& b) { return {a.x sign b.x, a.y sign b.y}; } \
  inline ImVec2& operator sign##=(ImVec2& a, const ImVec2& b) { return a = a sign b; }
#define PARTY_SCALING(sign) \
  inline ImVec2 operator sign(const ImVec2& a, float b) { return {a.x sign b, a.y sign b}; } \
  inline ImVec2& operator sign##=(ImVec2& a, float b) { return a = a sign b; }
#define PARTY_OPERATOR4(sign) \
  inline ImVec4 operator sign(const ImVec4& a, const ImVec4& b) { \
    return {a.x sign b.x, a.y sign b.y, a.z sign b.z, a.w sign b.w}; \
  }
PARTY_OPERATOR(+) PARTY_OPERATOR(-) PARTY_OPERATOR(*) PARTY_OPERATOR(/)
PARTY_SCALING(*) PARTY_SCALING(/)
PARTY_OPERATOR4(+) PARTY_OPERATOR4(-) PARTY_OPERATOR4(*)

// ImGui gained these after 2020. As templates, they give way to an entry's own.
template <class = void> ImVec2 operator-(const ImVec2& a) { return {-a.x, -a.y}; }
template <class = void> bool operator==(const ImVec2& a, const ImVec2& b) { return a.x == b.x && a.y == b.y; }
template <class = void> ImVec4 operator*(const ImVec4& a, float b) { return a * ImVec4(b, b, b, b); }

#define ImAcos acosf
#define ImAtan2 atan2f
#define ImCeil ceilf
#define ImCos cosf
#define ImFabs fabsf
#define ImFloorStd floorf
#define ImFmod fmodf
#define ImLog logf
#define ImPow powf
#define ImSin sinf
#define ImSqrt sqrtf
#define ImFormatString snprintf

template <class T> T ImMin(T a, T b) { return a < b ? a : b; }
template <class T> T ImMax(T a, T b) { return a < b ? b : a; }
template <class T> T ImAbs(T a) { return a < 0 ? -a : a; }
template <class T> T ImSign(T a) { return (a > 0) - (a < 0); }
template <class T> T ImClamp(T a, T low, T high) { return a < low ? low : a > high ? high : a; }
template <class T> T ImLerp(T a, T b, float t) { return T(a + (b - a) * t); }
template <class T> void ImSwap(T& a, T& b) { T first = a; a = b; b = first; }
inline ImVec2 ImMin(const ImVec2& a, const ImVec2& b) { return {ImMin(a.x, b.x), ImMin(a.y, b.y)}; }
inline ImVec2 ImMax(const ImVec2& a, const ImVec2& b) { return {ImMax(a.x, b.x), ImMax(a.y, b.y)}; }
inline ImVec2 ImClamp(const ImVec2& a, const ImVec2& low, const ImVec2& high) { return ImMax(low, ImMin(a, high)); }
inline ImVec2 ImLerp(const ImVec2& a, const ImVec2& b, float t) { return a + (b - a) * t; }
inline ImVec2 ImLerp(const ImVec2& a, const ImVec2& b, const ImVec2& t) { return a + (b - a) * t; }
inline ImVec2 ImMul(const ImVec2& a, const ImVec2& b) { return a * b; }
inline float ImSaturate(float a) { return a > 0 ? ImMin(a, 1.f) : 0; }
inline float ImFloor(float a) { return float(int(a)); }
inline ImVec2 ImFloor(const ImVec2& a) { return {ImFloor(a.x), ImFloor(a.y)}; }
template <class T> T ImTrunc(const T& a) { return ImFloor(a); }
inline float ImDot(const ImVec2& a, const ImVec2& b) { return a.x * b.x + a.y * b.y; }
inline float ImLengthSqr(const ImVec2& a) { return ImDot(a, a); }
inline float ImLengthSqr(const ImVec4& a) { return a.x * a.x + a.y * a.y + a.z * a.z + a.w * a.w; }
inline float ImInvLength(const ImVec2& a, float if_zero) { return ImDot(a, a) > 0 ? 1 / sqrtf(ImDot(a, a)) : if_zero; }
inline int ImModPositive(int a, int b) { return (a + b) % b; }
inline float ImLinearSweep(float from, float to, float step) { return from + ImClamp(to - from, -step, step); }
inline ImVec2 ImRotate(const ImVec2& a, float cosine, float sine) {
  return ImVec2(cosine, sine) * a.x + ImVec2(-sine, cosine) * a.y;
}
inline ImVec2 ImBezierQuadraticCalc(const ImVec2& a, const ImVec2& b, const ImVec2& c, float t) {
  return ImLerp(ImLerp(a, b, t), ImLerp(b, c, t), t);
}
inline ImVec2 ImBezierCubicCalc(const ImVec2& a, const ImVec2& b, const ImVec2& c, const ImVec2& d, float t) {
  return ImLerp(ImBezierQuadraticCalc(a, b, c, t), ImBezierQuadraticCalc(b, c, d, t), t);
}
#define ImBezierCalc ImBezierCubicCalc
inline bool ImTriangleContainsPoint(const ImVec2& a, const ImVec2& b, const ImVec2& c, const ImVec2& p) {
  auto side = [&](ImVec2 from, ImVec2 to) { return ImDot(ImRotate(to - from, 0, 1), p - from) < 0; };
  return side(a, b) == side(b, c) && side(b, c) == side(c, a);
}

struct ImRect {
  ImVec2 Min, Max;
  ImRect() {}
  ImRect(const ImVec2& low, const ImVec2& high) : Min(low), Max(high) {}
  ImRect(float left, float top, float right, float bottom) : Min(left, top), Max(right, bottom) {}
  ImVec2 GetCenter() const { return (Min + Max) / 2; }
  ImVec2 GetSize() const { return Max - Min; }
  float GetWidth() const { return Max.x - Min.x; }
  float GetHeight() const { return Max.y - Min.y; }
  ImVec2 GetTL() const { return Min; }
  ImVec2 GetTR() const { return {Max.x, Min.y}; }
  ImVec2 GetBL() const { return {Min.x, Max.y}; }
  ImVec2 GetBR() const { return Max; }
  bool Contains(const ImVec2& p) const { return Min.x <= p.x && p.x < Max.x && Min.y <= p.y && p.y < Max.y; }
  bool Overlaps(const ImRect& r) const { return Min.x < r.Max.x && r.Min.x < Max.x && Min.y < r.Max.y && r.Min.y < Max.y; }
  void Add(const ImVec2& p) { Min = ImMin(Min, p), Max = ImMax(Max, p); }
  void Expand(const ImVec2& by) { Min -= by, Max += by; }
  void Expand(float by) { Expand({by, by}); }
  void Translate(const ImVec2& by) { Min += by, Max += by; }
};

// Like ImGui's, it moves its items as plain bytes.
template <class T> struct ImVector {
  int Size = 0, Capacity = 0;
  T* Data = 0;
  ImVector() {}
  ImVector(const ImVector& other) { *this = other; }
  ~ImVector() { free(Data); }
  ImVector& operator=(const ImVector& other) {
    resize(other.Size);
    memmove((void*)Data, other.Data, Size * sizeof(T));
    return *this;
  }
  int size() const { return Size; }
  bool empty() const { return !Size; }
  T& operator[](int index) const { return Data[index]; }
  T* begin() const { return Data; }
  T* end() const { return Data + Size; }
  T& front() const { return *Data; }
  T& back() const { return Data[Size - 1]; }
  void reserve(int count) {
    if (count <= Capacity) return;
    Capacity = ImMax(count, 2 * Capacity);
    IM_ASSERT(Data = (T*)realloc((void*)Data, Capacity * sizeof(T)));
  }
  void resize(int count) { reserve(count), Size = count; }
  void resize(int count, const T& item) { while (Size < count) push_back(item); Size = count; }
  void clear() { Size = 0; }
  void push_back(const T& item) { insert(end(), item); }
  void push_front(const T& item) { insert(begin(), item); }
  void pop_back() { Size--; }
  T* insert(const T* at, T item) {
    int index = at - Data;
    resize(Size + 1);
    memmove((void*)(Data + index + 1), Data + index, (Size - 1 - index) * sizeof(T));
    return (T*)memcpy((void*)(Data + index), &item, sizeof(T));
  }
  T* erase(const T* at) { return (T*)memmove((void*)at, at + 1, (Data + --Size - at) * sizeof(T)); }
};
