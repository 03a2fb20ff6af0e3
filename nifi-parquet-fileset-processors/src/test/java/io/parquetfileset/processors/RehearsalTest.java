package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class RehearsalTest {
    @Test
    void goesAllTheWaySinceNobodyWouldHearOfItsFailure() throws IOException {
        assertThat(Rehearsal.perform().lines()).hasSize(16).endsWith("{\"n\":15,\"text\":\"same\"}");
    }
}
