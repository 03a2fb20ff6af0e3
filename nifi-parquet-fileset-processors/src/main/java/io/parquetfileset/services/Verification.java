package io.parquetfileset.services;

import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.nifi.components.ConfigVerificationResult;

/** Turns real calls into the results of a Verify button. */
public final class Verification {
    /** Reports the name and finding of each step that succeeds. */
    public interface Steps {
        void run(BiConsumer<String, String> report) throws IOException;
    }

    private Verification() {}

    /** A fault is that of the first of {@code names} that has not been reported. */
    public static List<ConfigVerificationResult> of(List<String> names, Steps steps) {
        List<ConfigVerificationResult> results = new ArrayList<>();
        try {
            steps.run(
                    (step, finding) -> results.add(result(step, ConfigVerificationResult.Outcome.SUCCESSFUL, finding)));
        } catch (IOException | RuntimeException e) {
            results.add(result(
                    names.get(Math.min(results.size(), names.size() - 1)),
                    ConfigVerificationResult.Outcome.FAILED,
                    FileSetException.explain(e)));
        }
        return results;
    }

    static ConfigVerificationResult result(String step, ConfigVerificationResult.Outcome outcome, String explanation) {
        return new ConfigVerificationResult.Builder()
                .verificationStepName(step)
                .outcome(outcome)
                .explanation(explanation)
                .build();
    }
}
