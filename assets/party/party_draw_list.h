// ImDrawList, with the arguments of both 2020 and today. The flags have today's values.
#pragma once

enum ImDrawFlags_ {
  ImDrawFlags_None = 0,
#define PARTY_CORNERS(name, legacy, bits) \
  ImDrawFlags_RoundCorners##name = bits, ImDrawFlags_Round##name = bits, ImDrawCornerFlags_##legacy = bits,
  PARTY_CORNERS(TopLeft, TopLeft, 16) PARTY_CORNERS(TopRight, TopRight, 32)
  PARTY_CORNERS(BottomLeft, BotLeft, 64) PARTY_CORNERS(BottomRight, BotRight, 128)
  PARTY_CORNERS(Top, Top, 48) PARTY_CORNERS(Bottom, Bot, 192) PARTY_CORNERS(Left, Left, 80)
  PARTY_CORNERS(Right, Right, 160) PARTY_CORNERS(All, All, 240) PARTY_CORNERS(None, None, 256)
  ImDrawFlags_Closed = 1 << 9, ImDrawFlags_JoinMiter = 1 << 10, ImDrawFlags_CapSquare = 1 << 11,
  ImDrawFlags_AAFill = 1 << 12, ImDrawFlags_AALines = 1 << 13, ImDrawFlags_AALineEnds = 1 << 14,
  ImDrawFlags_StrokeInside = 1 << 17, ImDrawFlags_StrokeCenter = 2 << 17,
  ImDrawFlags_StrokeCenterBiased = 3 << 17, ImDrawFlags_StrokeOutside = 4 << 17,
  ImDrawFlags_StrokeLegacy = 7 << 17,
};
enum { ImDrawListFlags_None = 0, ImDrawListFlags_AntiAliasedLinesUseTex = 0,
       ImDrawListFlags_AntiAliasedFill = ImDrawFlags_AAFill, ImDrawListFlags_AntiAliasedLines = ImDrawFlags_AALines };

struct ImDrawVert { ImVec2 pos, uv; ImU32 col; };

namespace party {
// Words: the address of a method's name, and then its arguments.
inline ImVector<ImU32> calls;
inline bool is_recording;

struct Points { const ImVec2* first; int count; };
struct Text { const char *first, *end; };

inline void put_bytes(const void* bytes, int size) {
  int start = calls.Size;
  calls.resize(start + (size + 3) / 4);
  memcpy(calls.Data + start, bytes, size);
}
template <class T> void put(const T& value) { put_bytes(&value, sizeof value); }
inline void put(Points points) { put(ImMax(points.count, 0)), put_bytes(points.first, ImMax(points.count, 0) * 8); }
inline void put(Text text) {
  int size = text.end ? text.end - text.first : strlen(text.first);
  put(size), put_bytes(text.first, size);
}

// One of a stroke's last two arguments, which were flags then thickness until ImGui swapped them.
struct Either {
  enum { ABSENT, NUMBER, FLAGS, UNCLEAR } kind = ABSENT;
  float value = 0;
  Either() {}
  Either(bool closed) : kind(FLAGS), value(closed) {}
  Either(ImDrawFlags_ flags) : kind(FLAGS), value(flags) {}
  template <class T> Either(T number) : kind(__is_floating_point(T) ? NUMBER : UNCLEAR), value(number) {}
};
struct Pen { float thickness; int flags; };

// 2020's flags: 1 for a closed line, or four bits of corners.
inline int as_today(int flags, bool of_corners) {
  if (flags < 0 || (flags && flags < 16)) return of_corners ? (flags & 15) << 4 : ImDrawFlags_Closed;
  return flags;
}

inline Pen pen(Either first, Either second, bool of_corners) {
  bool flags_lead = first.kind == first.FLAGS || second.kind == second.NUMBER;
  if (first.kind == first.UNCLEAR && second.kind == second.UNCLEAR)
    flags_lead = second.value > 0 && second.value < (of_corners ? 16 : 512);
  if (first.kind == first.UNCLEAR && second.kind == second.ABSENT)
    flags_lead = of_corners ? first.value <= 0 || first.value >= 15 : first.value <= 1 || first.value >= 512;
  Either thickness = flags_lead ? second : first, flags = flags_lead ? first : second;
  return {thickness.kind == thickness.ABSENT ? 1 : thickness.value, as_today(flags.value, of_corners)};
}
}

struct ImDrawList {
  typedef const ImVec2& P;
  typedef party::Either Either;
  struct { ImVec2 TexUvWhitePixel; ImFont* Font = ImGui::GetFont(); float FontSize = 13; } shared, *_Data = &shared;
  int Flags = ImDrawFlags_AAFill | ImDrawFlags_AALines, recorded_flags = Flags;
  ImDrawIdx _VtxCurrentIdx = 0;
  ImVector<ImDrawVert> vertices;
  ImVector<ImDrawIdx> indices;
  ImRect canvas;

  template <class... Arguments> void record(const char* name, Arguments... arguments) {
    flush();
    if (party::is_recording) party::put(name), (party::put(arguments), ...);
  }
  // Hand-made triangles go out whole, so that the real list is never given a stray index.
  void flush() {
    if (party::is_recording && Flags != recorded_flags) party::put(+"smooth"), party::put(recorded_flags = Flags);
    for (int i = 0; party::is_recording && i + 2 < indices.Size; i += 3) {
      party::put(+"triangle");
      for (int corner = i; corner < i + 3; corner++) {
        IM_ASSERT(indices[corner] < (ImDrawIdx)vertices.Size);
        party::put(vertices[indices[corner]].pos), party::put(vertices[indices[corner]].col);
      }
    }
    indices.clear();
  }

  void AddLine(P a, P b, ImU32 c, float thickness = 1, int flags = 0) { record("add_line", a, b, c, thickness, flags); }
  void AddLineH(float from, float to, float y, ImU32 c, float thickness = 1, int flags = 0) { record("add_line_h", from, to, y, c, thickness, flags); }
  void AddLineV(float x, float from, float to, ImU32 c, float thickness = 1, int flags = 0) { record("add_line_v", x, from, to, c, thickness, flags); }
  void AddRect(P a, P b, ImU32 c, float rounding = 0, Either first = {}, Either second = {}) { record("add_rect", a, b, c, rounding, party::pen(first, second, true)); }
  void AddRectFilled(P a, P b, ImU32 c, float rounding = 0, int flags = 0) { record("add_rect_filled", a, b, c, rounding, party::as_today(flags, true)); }
  void AddRectFilledMultiColor(P a, P b, ImU32 c1, ImU32 c2, ImU32 c3, ImU32 c4) { record("add_rect_filled_multi_color", a, b, c1, c2, c3, c4); }
  void AddQuad(P p1, P p2, P p3, P p4, ImU32 c, float thickness = 1, int flags = 0) { record("add_quad", p1, p2, p3, p4, c, thickness, flags); }
  void AddQuadFilled(P p1, P p2, P p3, P p4, ImU32 c) { record("add_quad_filled", p1, p2, p3, p4, c); }
  void AddTriangle(P p1, P p2, P p3, ImU32 c, float thickness = 1, int flags = 0) { record("add_triangle", p1, p2, p3, c, thickness, flags); }
  void AddTriangleFilled(P p1, P p2, P p3, ImU32 c) { record("add_triangle_filled", p1, p2, p3, c); }
  void AddCircle(P at, float r, ImU32 c, int sides = 0, float thickness = 1, int flags = 0) { record("add_circle", at, r, c, sides, thickness, flags); }
  void AddCircleFilled(P at, float r, ImU32 c, int sides = 0) { record("add_circle_filled", at, r, c, sides); }
  void AddNgon(P at, float r, ImU32 c, int sides, float thickness = 1, int flags = 0) { record("add_ngon", at, r, c, sides, thickness, flags); }
  void AddNgonFilled(P at, float r, ImU32 c, int sides) { record("add_ngon_filled", at, r, c, sides); }
  void AddEllipse(P at, P r, ImU32 c, float turn = 0, int sides = 0, float thickness = 1, int flags = 0) { record("add_ellipse", at, r, c, turn, sides, thickness, flags); }
  void AddEllipseFilled(P at, P r, ImU32 c, float turn = 0, int sides = 0) { record("add_ellipse_filled", at, r, c, turn, sides); }
  void AddText(P at, ImU32 c, const char* text, const char* end = 0) { AddText(0, 0, at, c, text, end); }
  void AddText(const ImFont*, float size, P at, ImU32 c, const char* text, const char* end = 0, float wrap = 0) { record("text", size, at, c, party::Text{text, end}, wrap); }
  void AddPolyline(const ImVec2* points, int count, ImU32 c, Either first = {}, Either second = {}) { record("add_polyline", party::Points{points, count}, c, party::pen(first, second, false)); }
  void AddConvexPolyFilled(const ImVec2* points, int count, ImU32 c, int flags = 0) { record("add_convex_poly_filled", party::Points{points, count}, c, flags); }
  void AddConcavePolyFilled(const ImVec2* points, int count, ImU32 c) { record("add_concave_poly_filled", party::Points{points, count}, c); }
  void AddBezierCubic(P p1, P p2, P p3, P p4, ImU32 c, float thickness, int pieces = 0, int flags = 0) { record("add_bezier_cubic", p1, p2, p3, p4, c, thickness, pieces, flags); }
  void AddBezierCurve(P p1, P p2, P p3, P p4, ImU32 c, float thickness, int pieces = 0) { AddBezierCubic(p1, p2, p3, p4, c, thickness, pieces); }
  void AddBezierQuadratic(P p1, P p2, P p3, ImU32 c, float thickness, int pieces = 0, int flags = 0) { record("add_bezier_quadratic", p1, p2, p3, c, thickness, pieces, flags); }

  void PathClear() { record("path_clear"); }
  void PathLineTo(P to) { record("path_line_to", to); }
  void PathLineToMergeDuplicate(P to) { record("path_line_to_merge_duplicate", to); }
  void PathFillConvex(ImU32 c, int flags = 0) { record("path_fill_convex", c, flags); }
  void PathFillConcave(ImU32 c) { record("path_fill_concave", c); }
  void PathStroke(ImU32 c, Either first = {}, Either second = {}) { record("path_stroke", c, party::pen(first, second, false)); }
  void PathArcTo(P at, float r, float from, float to, int pieces = 0) { record("path_arc_to", at, r, from, to, pieces); }
  void PathArcToFast(P at, float r, int from, int to) { record("path_arc_to_fast", at, r, from, to); }
  void PathEllipticalArcTo(P at, P r, float turn, float from, float to, int pieces = 0) { record("path_elliptical_arc_to", at, r, turn, from, to, pieces); }
  void PathBezierCubicCurveTo(P p2, P p3, P p4, int pieces = 0) { record("path_bezier_cubic_curve_to", p2, p3, p4, pieces); }
  void PathBezierCurveTo(P p2, P p3, P p4, int pieces = 0) { PathBezierCubicCurveTo(p2, p3, p4, pieces); }
  void PathBezierQuadraticCurveTo(P p2, P p3, int pieces = 0) { record("path_bezier_quadratic_curve_to", p2, p3, pieces); }
  void PathRect(P a, P b, float rounding = 0, int flags = 0) { record("path_rect", a, b, rounding, party::as_today(flags, true)); }

  void PushClipRect(P a, P b, bool intersect = false) { record("clip", a, b, int(intersect)); }
  void PushClipRectFullScreen() { PushClipRect(canvas.Min, canvas.Max); }
  void PopClipRect() { record("pop_clip_rect"); }
  ImVec2 GetClipRectMin() const { return canvas.Min; }
  ImVec2 GetClipRectMax() const { return canvas.Max; }
  void PushDrawFlag(int flags, bool enabled) { record("flag", flags, int(enabled)); }
  void PopDrawFlag() { record("pop_draw_flag"); }
  void ChannelsSplit(int count) { record("channels_split", count); }
  void ChannelsSetCurrent(int channel) { record("channels_set_current", channel); }
  void ChannelsMerge() { record("channels_merge"); }
  void AddDrawCmd() {}

  void PrimReserve(int, int) {}
  void PrimUnreserve(int, int) {}
  void PrimWriteVtx(P at, P uv, ImU32 c) { vertices.push_back({at, uv, c}), _VtxCurrentIdx++; }
  void PrimWriteIdx(ImDrawIdx index) { indices.push_back(index); }
  void PrimVtx(P at, P uv, ImU32 c) { PrimWriteIdx(_VtxCurrentIdx), PrimWriteVtx(at, uv, c); }
  void PrimQuadUV(P a, P b, P c, P d, P, P, P, P, ImU32 colour) {
    const ImVec2 corners[] = {a, b, c, a, c, d};
    for (P corner : corners) PrimVtx(corner, {}, colour);
  }
  void PrimRect(P a, P b, ImU32 c) { PrimQuadUV(a, {b.x, a.y}, b, {a.x, b.y}, a, a, a, a, c); }
};
