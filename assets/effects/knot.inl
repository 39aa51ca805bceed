// Trefoil knot, by Pixel Workbench.
#include <algorithm>
struct Bead { ImVec2 at; float z, hue; } beads[140];

void FX(ImDrawList* d, ImVec2 a, ImVec2 b, ImVec2 sz, ImVec4, float t) {
  d->AddRectFilledMultiColor(a, b, 0xff38241c, 0xff38241c, 0xff100808, 0xff100808);
  for (int i = 0; i < 140; i++) {
    float u = i * IM_PI / 70, r = 2 + cosf(3 * u);
    ImVec2 side = ImRotate({r * cosf(2 * u), sinf(3 * u) * 1.3f}, cosf(t * .6f), sinf(t * .6f));
    ImVec2 up = ImRotate({r * sinf(2 * u), side.y}, cosf(t * .37f), sinf(t * .37f));
    beads[i] = {{side.x, up.x}, up.y + 9, i / 140.f + t * .1f};
  }
  std::sort(beads, beads + 140, [](Bead p, Bead q) { return p.z > q.z; });
  for (Bead e : beads)
    for (float k = 0; k < 1; k += .1f) {
      float size = sz.y * 1.05f / e.z;
      ImU32 colour = ImColor::HSV(e.hue, .85f - k * k, (.35f + k * .8f) * 8 / e.z);
      d->AddCircleFilled(a + sz / 2 + (e.at - ImVec2(k, k) * .15f) * size, size * .42f * (1 - k), colour);
    }
}
