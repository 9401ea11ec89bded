/* sirnet-convert-svg IN.svg OUT.pdf|OUT.png. It is a program of its own so that sirnet need not load librsvg. */
#include <cairo-pdf.h>
#include <librsvg/rsvg.h>
#include <stdio.h>

enum { POINTS_AN_INCH = 72, PNG_DPI = 600 };

static gboolean write_pdf(RsvgHandle *svg, const char *path, GError **failure)
{
    RsvgRectangle page = {0};
    rsvg_handle_set_dpi(svg, POINTS_AN_INCH);
    rsvg_handle_get_intrinsic_size_in_pixels(svg, &page.width, &page.height);
    cairo_surface_t *surface = cairo_pdf_surface_create(path, page.width, page.height);
    cairo_t *pen = cairo_create(surface);
    const gboolean drawn = rsvg_handle_render_document(svg, pen, &page, failure);
    cairo_destroy(pen);
    cairo_surface_finish(surface);
    const cairo_status_t status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (drawn && status != CAIRO_STATUS_SUCCESS) {
        g_set_error_literal(failure, G_FILE_ERROR, G_FILE_ERROR_FAILED, cairo_status_to_string(status));
    }
    return drawn && status == CAIRO_STATUS_SUCCESS;
}

static gboolean write_png(RsvgHandle *svg, const char *path, GError **failure)
{
    rsvg_handle_set_dpi(svg, PNG_DPI);
    g_autoptr(GdkPixbuf) pixels = rsvg_handle_get_pixbuf(svg);
    g_autofree char *dpi = g_strdup_printf("%d", PNG_DPI);
    return pixels && gdk_pixbuf_save(pixels, path, "png", failure, "x-dpi", dpi, "y-dpi", dpi, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: sirnet-convert-svg IN.svg OUT.pdf|OUT.png\n", stderr);
        return 2;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(GFile) file = g_file_new_for_path(argv[1]);
    RsvgHandle *svg = rsvg_handle_new_from_gfile_sync(file, RSVG_HANDLE_FLAG_KEEP_IMAGE_DATA, NULL, &failure);
    if (!svg || !(g_str_has_suffix(argv[2], ".pdf") ? write_pdf : write_png)(svg, argv[2], &failure)) {
        fputs(failure ? failure->message : "the picture is too large", stderr);
        return 3;
    }
    g_object_unref(svg);
    return 0;
}

/* Fontconfig holds its settings by offsets, which LeakSanitizer cannot follow. The runtime must see this symbol. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig.so";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
