// The text that a script element holds, gzipped and in base64.
function unpack(element) {
  const packed = atob(JSON.parse(element.textContent)), bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip'))).text();
}
