package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code -Dscale=1} runs it at full size. */
class WalkthroughIT {
    @Test
    void runsFromANarThatIsCopiedIntoARunningNiFi() throws IOException {
        double scale = Double.parseDouble(System.getProperty("scale", "0.04"));
        Path work = Checks.work("walkthrough");
        try (NiFi nifi = new NiFi(work.resolve("nifi"), Map.of()).start()) {
            nifi.install(Project.nar("nifi-parquet-fileset-nar"))
                    .await(
                            "the NAR to load",
                            () -> nifi.rest()
                                    .get("/flow/processor-types")
                                    .toString()
                                    .contains("ReadParquetFileSet"));
            Walkthrough.Result result =
                    Walkthrough.run(nifi, work, scale, work.resolve("suppliers").toString(), flow -> {});
            int files = (int) Math.round(scale * 10_000);
            Checks.assertWalkthrough(result, files);
            assertThat(Checks.duck("SELECT count(*) FROM glob('" + work + "/suppliers/supplier=*/*')"))
                    .isEqualTo(Integer.toString(files));
            assertThat(Checks.fingerprint(
                            "read_parquet('" + work + "/suppliers/*/data.parquet', hive_partitioning = false)"))
                    .isEqualTo(Checks.fingerprint(Checks.csv(result.csv())));
        }
    }
}
