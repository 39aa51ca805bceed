// Rain on a pond, by Pixel Workbench.
const int W = 96, H = 54;
float height[H][W], speed[H][W];

void FX(ImDrawList* d, ImVec2 a, ImVec2, ImVec2 sz, ImVec4, float) {
  if (rand() % 24 == 0) {
    ImVec2 drop(rand() % W, rand() % H);
    for (int i = 0; i < W * H; i++)
      height[i / W][i % W] -= 5 * expf(-ImLengthSqr(ImVec2(i % W, i / W) - drop) / 4);
  }
  auto at = [](int x, int y) { return height[(y + H) % H][(x + W) % W]; };
  for (int i = 0; i < W * H; i++) {
    int x = i % W, y = i / W;
    float pull = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1) - 4.01f * at(x, y);
    speed[y][x] = speed[y][x] * .985f + pull * .12f;
    float l = at(x, y - 1) - at(x, y + 1) + .42f - y * .004f;
    ImVec2 cell = sz / ImVec2(W, H), low = a + cell * ImVec2(x, y);
    d->PrimReserve(6, 4);
    d->PrimRect(low, low + cell, ImColor(l * l * l, l, .25f + l));
  }
  for (int i = 0; i < W * H; i++) height[i / W][i % W] += speed[i / W][i % W];
}
