package io.parquetfileset.storage;
/** A file or folder. {@code path} is relative to its storage's root, with {@code /} between names. */
public record Entry(String path, boolean folder, long size, long modified) {
    public String name() {
        return nameOf(path);
    }

    public static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String parentOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    public static String join(String folder, String name) {
        return folder.isEmpty() ? name : name.isEmpty() ? folder : folder + "/" + name;
    }
}
