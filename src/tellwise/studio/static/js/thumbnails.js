// Loads a few thumbnails at a time: a browser has six connections, and edits need some too.

const AT_ONCE = 3;

const waiting = new Map();
let loading = 0;

export function loadInTurn(image, address) {
  waiting.set(image, address);
  queueMicrotask(loadNext);
}

function loadNext() {
  for (const [image, address] of waiting) {
    if (!image.isConnected) waiting.delete(image);
    else if (loading < AT_ONCE) {
      waiting.delete(image);
      load(image, address);
    }
  }
}

function load(image, address) {
  loading += 1;
  image.onload = image.onerror = ({ type }) => {
    image.dataset.state = type;
    loading -= 1;
    loadNext();
  };
  image.src = address;
}
