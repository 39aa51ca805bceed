// Bending tunnel, by Pixel Workbench. The mouse steers.
ImVec2 corner(ImVec2 sz, ImVec4 m, float t, int ring, int side) {
  float z = ring - fmodf(t * 6, 1) + .3f, far = z + t * 6;
  float turn = side * IM_PI / 6 + far * .09f;
  ImVec2 bend(sinf(t * .7f + z * .1f) + m.x * 2 - 1, cosf(t + z * .13f) * .6f + m.y * 2 - 1);
  return sz / 2 + bend * (z * sz.y * .014f) + ImVec2(cosf(turn), sinf(turn)) * (sz.y * 2 / z);
}

void FX(ImDrawList* d, ImVec2 a, ImVec2, ImVec2 sz, ImVec4 m, float t) {
  for (int ring = 30; ring--;)
    for (int side = 0; side < 12; side++) {
      int n = ring + int(t * 6);
      float light = powf(1 - (ring + 1 - fmodf(t * 6, 1)) / 31, 2);
      ImU32 colour = ImColor::HSV(.55f + n * .012f, .75f, light * ((n + side) % 2 ? 1 : .35f));
      auto at = [&](int r, int s) { return a + corner(sz, m, t, ring + 1 + r, side + s); };
      d->AddQuadFilled(at(0, 0), at(0, 1), at(1, 1), at(1, 0), colour);
    }
}
