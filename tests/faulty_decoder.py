# The real decoding process, around a library that misbehaves on some names.
FAULTY = """
import ctypes, os
from tellwise.collection.decoding import worker
load = worker.read_picture
def faulty(path, **options):
    os.write(1, b"noise from a library")
    name = path.decode("latin-1") if isinstance(path, bytes) else os.path.basename(path)
    if name.startswith("crash"):
        os.kill(os.getpid(), 9)
    if name.startswith("hang"):
        ctypes.PyDLL(None).sleep(600)  # holding the interpreter's lock
    return load(path, **options)
worker.read_picture = faulty
worker.serve()
"""
