package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @Test
    void aSecondDemoLeavesTheFolderOfARunningOneAlone(@TempDir Path parent) throws IOException {
        Path first;
        try (Workspace running = Workspace.claim(parent, "demo")) {
            first = Files.createFile(running.folder().resolve("result"));
            try (Workspace second = Workspace.claim(parent, "demo")) {
                assertThat(second.folder()).hasFileName("demo-2").isEmptyDirectory();
                assertThat(first).exists();
            }
        }
        try (Workspace later = Workspace.claim(parent, "demo")) {
            assertThat(later.folder()).isEqualTo(first.getParent()).isEmptyDirectory();
        }
    }
}
