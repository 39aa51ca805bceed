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
// Each method has a table, with a row of words for each call. Points and text go in the pool.
struct Call { ImU32 method : 8, line : 24, column; };
inline ImVector<Call> order;
inline ImVector<ImU32> tables[METHODS], pool;
inline bool is_recording;

// As a last argument that is left out, it is the place of the call.
struct Site {
  ImU32 line, column;
  explicit Site(ImU32 line = __builtin_LINE(), ImU32 column = __builtin_COLUMN()) : line(line), column(column) {}
};

template <class T> T* grown(ImVector<T>& vector, int count) {
  if (vector.Size + count > vector.Capacity) vector.reserve(vector.Size + count);
  return vector.Data + (vector.Size += count) - count;
}

struct Pooled { int start, size; };
inline Pooled pooled(const void* bytes, int size) {
  if (!is_recording || size <= 0) return {};
  Pooled place = {pool.Size * 4, size};
  memcpy(grown(pool, (size + 3) / 4), bytes, size);
  return place;
}
inline Pooled points(const ImVec2* first, int count) { return pooled(first, count * 8); }

// Entries work out colours in floats. One that is out of range wraps, as it does on a PC.
struct Colour {
  ImU32 packed;
  template <class T> Colour(const T& value) {
    if constexpr (__is_floating_point(T)) packed = ImS64(value);
    else packed = value;
  }
};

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

struct ImDrawList;
struct ImDrawListSplitter {
  void Split(ImDrawList* list, int count);
  void SetCurrentChannel(ImDrawList* list, int channel);
  void Merge(ImDrawList* list);
  void Clear() {}
  void ClearFreeMemory() {}
};

#define HERE party::Site site = party::Site()
struct ImDrawList {
  typedef const ImVec2& P;
  typedef party::Either Either;
  typedef party::Colour Colour;
  struct { ImVec2 TexUvWhitePixel; ImFont* Font = ImGui::GetFont(); float FontSize = 13; } shared, *_Data = &shared;
  int Flags = ImDrawFlags_AAFill | ImDrawFlags_AALines, recorded_flags = Flags;
  ImDrawListSplitter _Splitter;
  ImDrawIdx _VtxCurrentIdx = 0;
  ImVector<ImDrawVert> vertices;
  ImVector<ImDrawIdx> indices;
  party::Site indexed_at;
  ImRect canvas;

  template <class... Arguments> void put(party::Method method, party::Site site, Arguments... arguments) {
    *party::grown(party::order, 1) = {ImU32(method), site.line, site.column};
    char* row = (char*)party::grown(party::tables[method], (sizeof arguments + ... + 0) / 4);
    ((memcpy(row, &arguments, sizeof arguments), row += sizeof arguments), ...);
  }
  template <class... Arguments> void record(party::Method method, party::Site site, Arguments... arguments) {
    if (indices.Size || Flags != recorded_flags) flush();
    if (party::is_recording) put(method, site, arguments...);
  }
  // Hand-made triangles go out whole, so that the real list is never given a stray index.
  void flush() {
    if (party::is_recording && Flags != recorded_flags) put(party::smooth, indexed_at, Flags);
    for (int i = 0; party::is_recording && i + 2 < indices.Size; i += 3) {
      auto corner = [&](int n) {
        IM_ASSERT(indices[i + n] < (ImDrawIdx)vertices.Size);
        return vertices[indices[i + n]];
      };
      ImDrawVert a = corner(0), b = corner(1), c = corner(2);
      put(party::prim_triangle, indexed_at, a.pos, a.col, b.pos, b.col, c.pos, c.col);
    }
    indices.clear(), recorded_flags = Flags;
  }

  void AddLine(P a, P b, Colour c, float thickness = 1, int flags = 0, HERE) { record(party::add_line, site, a, b, c, thickness, flags); }
  void AddLineH(float from, float to, float y, Colour c, float thickness = 1, int flags = 0, HERE) { record(party::add_line_h, site, from, to, y, c, thickness, flags); }
  void AddLineV(float x, float from, float to, Colour c, float thickness = 1, int flags = 0, HERE) { record(party::add_line_v, site, x, from, to, c, thickness, flags); }
  void AddRect(P a, P b, Colour c, float rounding = 0, Either first = {}, Either second = {}, HERE) { record(party::add_rect, site, a, b, c, rounding, party::pen(first, second, true)); }
  // In 2020 a square corner was never smoothed, so entries tile rectangles without seams.
  void AddRectFilled(P a, P b, Colour c, float rounding = 0, int flags = 0, HERE) {
    if (rounding > 0) record(party::add_rect_filled, site, a, b, c, rounding, party::as_today(flags, true));
    else PrimRect(a, b, c, site);
  }
  void AddRectFilledMultiColor(P a, P b, Colour c1, Colour c2, Colour c3, Colour c4, HERE) { record(party::add_rect_filled_multi_color, site, a, b, c1, c2, c3, c4); }
  void AddQuad(P p1, P p2, P p3, P p4, Colour c, float thickness = 1, int flags = 0, HERE) { record(party::add_quad, site, p1, p2, p3, p4, c, thickness, flags); }
  void AddQuadFilled(P p1, P p2, P p3, P p4, Colour c, HERE) { record(party::add_quad_filled, site, p1, p2, p3, p4, c); }
  void AddTriangle(P p1, P p2, P p3, Colour c, float thickness = 1, int flags = 0, HERE) { record(party::add_triangle, site, p1, p2, p3, c, thickness, flags); }
  void AddTriangleFilled(P p1, P p2, P p3, Colour c, HERE) { record(party::add_triangle_filled, site, p1, p2, p3, c); }
  void AddCircle(P at, float r, Colour c, int sides = 0, float thickness = 1, int flags = 0, HERE) { record(party::add_circle, site, at, r, c, sides, thickness, flags); }
  void AddCircleFilled(P at, float r, Colour c, int sides = 0, HERE) { record(party::add_circle_filled, site, at, r, c, sides); }
  void AddNgon(P at, float r, Colour c, int sides, float thickness = 1, int flags = 0, HERE) { record(party::add_ngon, site, at, r, c, sides, thickness, flags); }
  void AddNgonFilled(P at, float r, Colour c, int sides, HERE) { record(party::add_ngon_filled, site, at, r, c, sides); }
  void AddEllipse(P at, P r, Colour c, float turn = 0, int sides = 0, float thickness = 1, int flags = 0, HERE) { record(party::add_ellipse, site, at, r, c, turn, sides, thickness, flags); }
  void AddEllipseFilled(P at, P r, Colour c, float turn = 0, int sides = 0, HERE) { record(party::add_ellipse_filled, site, at, r, c, turn, sides); }
  void AddText(P at, Colour c, const char* text, const char* end = 0, HERE) { AddText(0, 0, at, c, text, end, 0, site); }
  void AddText(const ImFont*, float size, P at, Colour c, const char* text, const char* end = 0, float wrap = 0, HERE) { record(party::add_text, site, size, at, c, party::pooled(text, end ? end - text : strlen(text)), wrap); }
  void AddPolyline(const ImVec2* points, int count, Colour c, Either first = {}, Either second = {}, HERE) { record(party::add_polyline, site, party::points(points, count), c, party::pen(first, second, false)); }
  void AddConvexPolyFilled(const ImVec2* points, int count, Colour c, int flags = 0, HERE) { record(party::add_convex_poly_filled, site, party::points(points, count), c, flags); }
  void AddConcavePolyFilled(const ImVec2* points, int count, Colour c, HERE) { record(party::add_concave_poly_filled, site, party::points(points, count), c); }
  void AddBezierCubic(P p1, P p2, P p3, P p4, Colour c, float thickness, int pieces = 0, int flags = 0, HERE) { record(party::add_bezier_cubic, site, p1, p2, p3, p4, c, thickness, pieces, flags); }
  void AddBezierCurve(P p1, P p2, P p3, P p4, Colour c, float thickness, int pieces = 0, HERE) { AddBezierCubic(p1, p2, p3, p4, c, thickness, pieces, 0, site); }
  void AddBezierQuadratic(P p1, P p2, P p3, Colour c, float thickness, int pieces = 0, int flags = 0, HERE) { record(party::add_bezier_quadratic, site, p1, p2, p3, c, thickness, pieces, flags); }

  void PathClear(HERE) { record(party::path_clear, site); }
  void PathLineTo(P to, HERE) { record(party::path_line_to, site, to); }
  void PathLineToMergeDuplicate(P to, HERE) { record(party::path_line_to_merge_duplicate, site, to); }
  void PathFillConvex(Colour c, int flags = 0, HERE) { record(party::path_fill_convex, site, c, flags); }
  void PathFillConcave(Colour c, HERE) { record(party::path_fill_concave, site, c); }
  void PathStroke(Colour c, Either first = {}, Either second = {}, HERE) { record(party::path_stroke, site, c, party::pen(first, second, false)); }
  void PathArcTo(P at, float r, float from, float to, int pieces = 0, HERE) { record(party::path_arc_to, site, at, r, from, to, pieces); }
  void PathArcToFast(P at, float r, int from, int to, HERE) { record(party::path_arc_to_fast, site, at, r, from, to); }
  void PathEllipticalArcTo(P at, P r, float turn, float from, float to, int pieces = 0, HERE) { record(party::path_elliptical_arc_to, site, at, r, turn, from, to, pieces); }
  void PathBezierCubicCurveTo(P p2, P p3, P p4, int pieces = 0, HERE) { record(party::path_bezier_cubic_curve_to, site, p2, p3, p4, pieces); }
  void PathBezierCurveTo(P p2, P p3, P p4, int pieces = 0) { PathBezierCubicCurveTo(p2, p3, p4, pieces); }
  void PathBezierQuadraticCurveTo(P p2, P p3, int pieces = 0, HERE) { record(party::path_bezier_quadratic_curve_to, site, p2, p3, pieces); }
  void PathRect(P a, P b, float rounding = 0, int flags = 0, HERE) { record(party::path_rect, site, a, b, rounding, party::as_today(flags, true)); }

  void PushClipRect(P a, P b, bool intersect = false, HERE) { record(party::push_clip_rect, site, a, b, int(intersect)); }
  void PushClipRectFullScreen() { PushClipRect(canvas.Min, canvas.Max); }
  void PopClipRect(HERE) { record(party::pop_clip_rect, site); }
  ImVec2 GetClipRectMin() const { return canvas.Min; }
  ImVec2 GetClipRectMax() const { return canvas.Max; }
  void PushDrawFlag(int flags, bool enabled, HERE) { record(party::push_draw_flag, site, flags, int(enabled)); }
  void PopDrawFlag(HERE) { record(party::pop_draw_flag, site); }
  void ChannelsSplit(int count, HERE) { record(party::channels_split, site, count); }
  void ChannelsSetCurrent(int channel, HERE) { record(party::channels_set_current, site, channel); }
  void ChannelsMerge(HERE) { record(party::channels_merge, site); }
  void AddDrawCmd() {}

  void PrimReserve(int, int) {}
  void PrimUnreserve(int, int) {}
  void PrimWriteVtx(P at, P uv, Colour c) { vertices.push_back({at, uv, c.packed}), _VtxCurrentIdx++; }
  void PrimWriteIdx(ImDrawIdx index, HERE) { indices.push_back(index), indexed_at = site; }
  void PrimVtx(P at, P uv, Colour c, HERE) { PrimWriteIdx(_VtxCurrentIdx, site), PrimWriteVtx(at, uv, c); }
  void PrimQuadUV(P a, P b, P c, P d, P, P, P, P, Colour colour, HERE) {
    const ImVec2 corners[] = {a, b, c, a, c, d};
    for (P corner : corners) PrimVtx(corner, {}, colour, site);
  }
  void PrimRect(P a, P b, Colour c, HERE) { record(party::prim_rect, site, a, b, c); }
};
#undef HERE

inline void ImDrawListSplitter::Split(ImDrawList* list, int count) { list->ChannelsSplit(count); }
inline void ImDrawListSplitter::SetCurrentChannel(ImDrawList* list, int channel) { list->ChannelsSetCurrent(channel); }
inline void ImDrawListSplitter::Merge(ImDrawList* list) { list->ChannelsMerge(); }
