package io.parquetfileset.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The small files in the test resources, which other tools wrote for this project. */
public final class Inputs {
    private Inputs() {}

    public static Path of(String name) {
        return Path.of("src/test/resources/inputs", name).toAbsolutePath();
    }

    /** Returns {@code target}, with the files of the named folder in it. */
    public static Path copy(String name, Path target) throws IOException {
        try (Stream<Path> all = Files.walk(of(name))) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                Path copy = target.resolve(of(name).relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
        return target;
    }
}
