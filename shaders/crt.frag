#version 330 core

// The palette shader's picture as a tube would show it: beams that widen with brightness, a grille
// of phosphor stripes, a little glow, and darker corners. It does not bend the picture, so the
// mouse still points at the pixel under it.

uniform usampler2D slots;
uniform sampler2D palette;

// The start of the palette shader's block. Only the scale matters here.
layout(std140) uniform Look {
    vec4 ground;
    ivec2 origin;
    int scale;
};

out vec4 colour;

const float GLOW = 0.10;
const float GRILLE = 0.22;
const float VIGNETTE = 0.30;

// A gamma of 2 is close to a tube's, and far cheaper than pow() on a software renderer.
vec3 light_at(ivec2 texel) {
    texel = clamp(texel, ivec2(0), textureSize(slots, 0) - 1);
    int slot = int(texelFetch(slots, texel, 0).r);
    vec3 level = texelFetch(palette, ivec2(slot, 0), 0).rgb;
    return level * level;
}

void main() {
    vec2 position = gl_FragCoord.xy / float(scale);
    ivec2 texel = ivec2(position);
    // Half a device pixel off centre, so that lines show even at twice the size.
    vec2 offset = fract(position) - 0.5 + vec2(0.0, 0.5 / float(scale));

    ivec2 toward = ivec2(sign(offset));
    vec3 beside = light_at(texel + ivec2(toward.x, 0));
    vec3 beam = mix(light_at(texel), beside, smoothstep(0.2, 0.8, abs(offset.x)));

    vec3 light = beam;
    if (scale > 1) {
        vec3 width = mix(vec3(0.26), vec3(0.38), sqrt(beam));
        light *= 1.25 * exp(-0.5 * offset.y * offset.y / (width * width));
    }
    if (scale > 2) {
        vec3 stripe = vec3(equal(ivec3(int(gl_FragCoord.x) % 3), ivec3(0, 1, 2)));
        light *= 1.0 + GRILLE * (1.5 * stripe - 0.5);
    }
    light += GLOW * mix(beam, light_at(texel + ivec2(0, toward.y)), abs(offset.y));

    vec2 outward = position / vec2(textureSize(slots, 0)) - 0.5;
    light *= 1.0 - VIGNETTE * 2.0 * dot(outward, outward);
    colour = vec4(sqrt(min(light, 1.0)), 1.0);
}
