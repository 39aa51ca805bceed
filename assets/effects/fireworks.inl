// Fireworks, by Pixel Workbench. Hold the button to light your own.
struct Spark { ImVec2 at, speed; float life, hue; } sparks[1800];
int next, wait;
float chance() { return rand() / float(RAND_MAX); }

void FX(ImDrawList* d, ImVec2 a, ImVec2 b, ImVec2 sz, ImVec4 m, float) {
  d->AddRectFilledMultiColor(a, b, 0xff140604, 0xff140604, 0xff48201c, 0xff48201c);
  if (--wait < 0) {
    wait = m.z < 0 ? 26 : 9;
    ImVec2 at = m.z < 0 ? ImVec2(.1 + chance() * .8, .15 + chance() * .3) : ImVec2(m.x, m.y);
    float hue = chance();
    for (int i = 0; i < 260; i++) {
      float z = chance() * 2 - 1, r = sqrtf(1 - z * z) / 90;
      sparks[next++ % 1800] = {at * sz, ImVec2(cosf(i), sinf(i)) * r * sz.y, .8f + chance() * .5f, hue};
    }
  }
  for (auto& s : sparks) {
    s.at += s.speed = s.speed * .965 + ImVec2(0, sz.y / 12e3);
    if ((s.life -= .009) > 0)
      d->AddLine(a + s.at - s.speed * 5, a + s.at, ImColor::HSV(s.hue, 1.3 - s.life, 1, s.life), 1.2);
  }
}
