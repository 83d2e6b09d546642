// Draws lit meshes and one textured slice with WebGL2.

import { channelsOf } from "../viewer/colors.js";

const VERTEX_SHADER = `#version 300 es
uniform mat4 view;
uniform vec3 lens;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 extra;  // a mesh's normal, or the slice's texture coordinates
out vec3 normal;
out vec2 texel;
void main() {
  normal = mat3(view) * extra;
  texel = extra.xy;
  gl_Position = vec4((view * vec4(position, 1)).xyz * lens, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
uniform vec3 color;
uniform bool isSlice;
uniform sampler2D slice;
in vec3 normal;
in vec2 texel;
out vec4 pixel;
void main() {
  if (isSlice) {
    pixel = vec4(0.08 + 0.92 * texture(slice, texel).rgb, 0.7);
  } else {
    float facing = abs(dot(normalize(normal), normalize(vec3(-0.3, 0.4, 1))));
    pixel = vec4(color * (0.25 + 0.75 * facing) + 0.2 * pow(facing, 40.0), 1);
  }
}`;

export class SurfaceRenderer {
  /** Null where the browser has no WebGL2. */
  static on(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
    return gl && new SurfaceRenderer(gl);
  }

  constructor(gl) {
    this.gl = gl;
    const program = gl.createProgram();
    const sources = [
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ];
    for (const [type, source] of sources) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    const names = ["view", "lens", "color", "isSlice"];
    this.uniforms = Object.fromEntries(names.map((n) => [n, gl.getUniformLocation(program, n)]));
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  }

  upload(vertices, faces, extra = vertexNormals(vertices, faces)) {
    const { gl } = this;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const fill = (target, data) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, data, gl.STATIC_DRAW);
      return buffer;
    };
    const buffers = [vertices, extra].map((data, location) => {
      const buffer = fill(gl.ARRAY_BUFFER, data);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
      return buffer;
    });
    buffers.push(fill(gl.ELEMENT_ARRAY_BUFFER, faces));
    return { array, buffers, count: faces.length };
  }

  release({ array, buffers }) {
    this.gl.deleteVertexArray(array);
    for (const buffer of buffers) this.gl.deleteBuffer(buffer);
  }

  /** `meshes` are {shape, color}; `slice`, if any, is {corners, texels, pixels}. */
  draw({ view, lens, meshes, slice }) {
    const { gl, uniforms } = this;
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.clearColor(0.06, 0.07, 0.1, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(uniforms.view, false, view.toFloat32Array());
    gl.uniform3fv(uniforms.lens, lens);
    gl.uniform1i(uniforms.isSlice, 0);
    for (const { shape, color } of meshes) {
      gl.uniform3fv(
        uniforms.color,
        channelsOf(color).map((channel) => channel / 255),
      );
      this.#drawShape(shape);
    }
    if (!slice) return;
    gl.uniform1i(uniforms.isSlice, 1);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, slice.pixels);
    const quad = this.upload(slice.corners, Uint32Array.of(0, 1, 2, 2, 1, 3), slice.texels);
    this.#drawShape(quad);
    this.release(quad);
  }

  #drawShape({ array, count }) {
    this.gl.bindVertexArray(array);
    this.gl.drawElements(this.gl.TRIANGLES, count, this.gl.UNSIGNED_INT, 0);
  }
}

function vertexNormals(vertices, faces) {
  const normals = new Float32Array(vertices.length);
  for (let face = 0; face < faces.length; face += 3) {
    const a = 3 * faces[face];
    const b = 3 * faces[face + 1];
    const c = 3 * faces[face + 2];
    for (let axis = 0; axis < 3; axis++) {
      const i = (axis + 1) % 3;
      const j = (axis + 2) % 3;
      const cross =
        (vertices[b + i] - vertices[a + i]) * (vertices[c + j] - vertices[a + j]) -
        (vertices[b + j] - vertices[a + j]) * (vertices[c + i] - vertices[a + i]);
      normals[a + axis] += cross;
      normals[b + axis] += cross;
      normals[c + axis] += cross;
    }
  }
  return normals;
}
