"""Writes arrays with NumPy and SciPy. Each file's name starts with the kind of array in it; see binary.c."""
import io
import struct
import zipfile

import numpy as np
import scipy.io
import scipy.sparse

counting = np.arange(1, 25)
matrix = counting[:6].reshape(2, 3)
stack = counting.reshape(2, 3, 4)
for number, kind in enumerate("<f8 >f8 <f4 >f4 <f2 i1 >i2 <i4 >i8 u1 <u2 >u4 <u8".split()):
    np.save(f"matrix-{number}.npy", np.array(matrix, kind, order="CF"[number % 2]))
for order in "CF":
    np.save(f"stack-{order}.npy", np.array(stack, float, order=order))
    np.save(f"complex-{order}.npy", np.array(matrix * (1 - 2j), ">c8" if order == "C" else "<c16", order=order))
with open("matrix-v3.npy", "wb") as file:
    np.lib.format.write_array(file, matrix, (3, 0))
np.save("negative.npy", np.array(-matrix, ">i2"))
np.save("vector.npy", counting[:6])

np.savetxt("matrix.txt", matrix, header="three columns here")
np.savetxt("complex.txt", matrix * (1 - 2j))
np.savetxt("matrix-utf16.txt", matrix, delimiter="\t", encoding="utf-16")
scipy.io.mmwrite("matrix-array.mtx", matrix)
scipy.io.mmwrite("matrix-sparse.mtx", scipy.sparse.csc_matrix(matrix))
scipy.io.mmwrite("complex.mtx", scipy.sparse.coo_matrix(matrix * (1 - 2j)))
for name, square in (("symmetric", np.array([[1., 2], [2, 3]])), ("skew", np.array([[0., -2], [2, 0]]))):
    scipy.io.mmwrite(f"{name}-array.mtx", square)
    scipy.io.mmwrite(f"{name}-sparse.mtx", scipy.sparse.coo_matrix(square))

scipy.io.savemat("matrix-v4.mat", {"G": matrix * 1.0}, format="4")
scipy.io.savemat("matrix-v5.mat", {"n": 2, "G": matrix.astype(np.int16), "note": "text"})
scipy.io.savemat("matrix-v7.mat", {"G": matrix.astype(np.float32)}, do_compression=True)
scipy.io.savemat("matrix-sparse.mat", {"G": scipy.sparse.csc_matrix(matrix * 1.0)})
scipy.io.savemat("complex.mat", {"G": matrix * (1 - 2j)})
scipy.io.savemat("complex-sparse.mat", {"G": scipy.sparse.csc_matrix(matrix * (1 - 2j))})
scipy.io.savemat("stack.mat", {"G": np.moveaxis(stack, 0, 2)})
np.savez("matrix.npz", G=matrix, n=2, note="text")
np.savez_compressed("stack.npz", stack)
four = np.arange(1, 121).reshape(5, 2, 3, 4)
np.save("four-C.npy", four)
np.save("four-F.npy", np.asfortranarray(four))
scipy.io.savemat("four.mat", {"G": four.transpose(2, 3, 1, 0)})

fields = {"sim": {"n": 2, "G": matrix, "inner": {"S": scipy.sparse.csc_matrix(matrix * 1.0)},
                  "wide": np.ones((99, 99))},
          "runs": np.array([(matrix,), (-matrix,)], [("G", object)])}
scipy.io.savemat("fields-v6.mat", fields)
scipy.io.savemat("fields-v7.mat", fields, do_compression=True)
scipy.io.savemat("matrix-field.mat", {"n": 2, "sim": {"G": matrix}})


def element(name, value):
    file = io.BytesIO()
    scipy.io.savemat(file, {name: value})
    return file.getvalue()[128:]


# MATLAB saves a function handle as class 16 around a struct, and its workspace as bytes without a name.
handle = struct.pack("<8I2H4s", 6, 8, 16, 0, 5, 8, 1, 1, 1, 1, b"f") + element("s", {"sentinel": "@"})
workspace = element("zz", np.ones(99, np.uint8)).replace(b"\1\0\2\0zz", b"\1\0\0\0\0\0")
with open("matrix-v5.mat", "rb") as plain, open("matrix-handle.mat", "wb") as file:
    file.write(plain.read(128) + struct.pack("<2I", 14, len(handle)) + handle + plain.read() + workspace)

np.savez("several.npz", G=matrix, H=stack, noise=counting[:2])
scipy.io.savemat("shapes.mat", {"H": stack, "sim": {"w": counting[:3]}, "F": four})
scipy.sparse.save_npz("sparse.npz", scipy.sparse.csr_matrix(matrix))
with zipfile.ZipFile("book.xlsx", "w") as book:
    book.writestr("xl/workbook.xml", "")
with open("matrix.npz", "rb") as whole, open("changed.npz", "wb") as changed:
    changed.write(whole.read().replace(struct.pack("<2q", 4, 5), struct.pack("<2q", 4, 7)))
with zipfile.ZipFile("huge.npz", "w", zipfile.ZIP_DEFLATED) as huge:
    huge.write("vector.npy", "G.npy")
    huge.getinfo("G.npy").file_size = 1 << 40
scipy.io.savemat("several.mat", {"G": matrix, "noise": counting[:2]})
np.save("objects.npy", np.array([{}, 1]))
for name in ("matrix-0.npy", "complex.mat", "matrix-v7.mat", "matrix.npz"):
    with open(name, "rb") as whole, open(f"cut-{name}", "wb") as cut:
        cut.write(whole.read()[:-12])
