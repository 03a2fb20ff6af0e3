package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.scan.DataFile;
import io.parquetfileset.scan.Inspected;
import io.parquetfileset.scan.Lister;
import io.parquetfileset.scan.Listing;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.Selection;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.storage.StopSignal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.jspecify.annotations.Nullable;

/** What all the processors share: failure, stopping, and the Verify button. */
public abstract class FileSetProcessor extends AbstractProcessor implements VerifiableProcessor {
    static final String ACCESS = "Gives access to any file that NiFi's own user, or the chosen credentials, can reach.";
    static final Relationship FAILURE = Descriptors.relationship(
            "failure", "What could not be done, with the cause and the remedy in fileset.error.");
    private static final int PREVIEW_FILES = 1000;
    private static final int PREVIEW_NAMES = 5;
    private static final int PREVIEW_COLUMNS = 100;

    final StopSignal stopSignal() {
        return () -> !isScheduled();
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return LocationProperties.validate(context);
    }

    /** Sends the FlowFile to failure or, without one, only raises the bulletin. */
    final void fail(ProcessContext context, ProcessSession session, @Nullable FlowFile flowFile, String reason) {
        getLogger().error("{}", reason);
        if (flowFile == null) {
            context.yield();
        } else {
            session.transfer(session.penalize(session.putAttribute(flowFile, Attributes.ERROR, reason)), FAILURE);
        }
    }

    /** Whether this node does the work that no FlowFile asks for. */
    final boolean isInCharge() {
        return !getNodeTypeProvider().isConfiguredForClustering()
                || getNodeTypeProvider().isPrimary();
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        List<ConfigVerificationResult> results = new ArrayList<>();
        try {
            preview(
                    new Settings(context, attributes),
                    (step, finding) -> results.add(result(step, ConfigVerificationResult.Outcome.SUCCESSFUL, finding)));
        } catch (IOException | RuntimeException e) {
            results.add(result(
                    results.isEmpty() ? "Find files" : "Read schema",
                    ConfigVerificationResult.Outcome.FAILED,
                    FileSetException.explain(e)));
        }
        return results;
    }

    /** Makes real calls, changes nothing, and reports each step's name and finding. */
    void preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        Query query = ReadProperties.query(settings);
        Selection selection = ReadProperties.selection(settings, query);
        Listing listing = Lister.list(selection, query, StopSignal.NEVER);
        if (listing.warning(selection.pattern()) instanceof String warning) {
            throw new FileSetException(warning);
        }
        List<DataFile> files = listing.files();
        report.accept(
                "Find files",
                String.format(
                        Locale.ROOT,
                        "%,d %s%s",
                        files.size(),
                        files.size() == 1 ? "file matches" : "files match",
                        abridged(files.stream().map(DataFile::label), files.size(), PREVIEW_NAMES)));
        Plan plan = Plan.of(
                selection,
                new Listing(
                        files.subList(0, Math.min(files.size(), PREVIEW_FILES)), listing.pathTypes(), List.of(), null),
                query,
                Plan.Coverage.ALL,
                StopSignal.NEVER);
        report.accept(
                "Read schema",
                describe(plan.schema().output())
                        + (files.size() > PREVIEW_FILES ? " (from the first " + PREVIEW_FILES + " files)" : ""));
        for (Inspected file : plan.files()) {
            if (file.error() != null) {
                throw new FileSetException(file.error());
            }
        }
    }

    static String describe(StructType schema) {
        return schema.size()
                + (schema.size() == 1 ? " column" : " columns")
                + abridged(schema.columns().stream().map(Column::toString), schema.size(), PREVIEW_COLUMNS);
    }

    private static String abridged(Stream<String> items, int count, int shown) {
        return count == 0 ? "" : items.limit(shown).collect(joining(", ", ": ", count > shown ? ", ..." : ""));
    }

    private static ConfigVerificationResult result(
            String step, ConfigVerificationResult.Outcome outcome, String explanation) {
        return new ConfigVerificationResult.Builder()
                .verificationStepName(step)
                .outcome(outcome)
                .explanation(explanation)
                .build();
    }
}
