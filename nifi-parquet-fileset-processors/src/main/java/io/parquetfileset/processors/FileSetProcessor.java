package io.parquetfileset.processors;

import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.Verification;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.lifecycle.OnAdded;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.jspecify.annotations.Nullable;

/** What all the processors share: stopping, validation, the values of a Row Filter, and the Verify button. */
public abstract class FileSetProcessor extends AbstractProcessor implements VerifiableProcessor {
    static final String ACCESS = "Gives access to any file that NiFi's own user, or the chosen credentials, can reach.";
    static final String TRACKING = "Writes files in Tracking Directory.";
    static final String VALUE_NAME = "A name that Row Filter uses as :name";
    static final String VALUE_DESCRIPTION = "The value is only ever a value, never filter text.";

    /** Relationships are equal by name, so this stands for each processor's own, which has its description. */
    static final Relationship SUCCESS = Descriptors.relationship("success", "");

    static final Relationship FAILURE = Descriptors.relationship(
            "failure", "What could not be done, with the cause and the remedy in fileset.error.");

    private volatile @Nullable SeenColumns seen;

    abstract void process(Trigger trigger);

    /**
     * Makes real calls, leaves nothing changed, and reports each step's name and finding. Returns the columns that a
     * query may name, if it has seen all of them.
     */
    abstract @Nullable StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException;

    @Override
    public final void onTrigger(ProcessContext context, ProcessSession session) {
        Trigger trigger = new Trigger(
                context,
                session,
                getLogger(),
                getIdentifier(),
                () -> !isScheduled(),
                () -> !getNodeTypeProvider().isConfiguredForClustering()
                        || getNodeTypeProvider().isPrimary());
        try {
            StopDeadline.during(trigger.stop(), () -> process(trigger));
        } catch (CancellationException stopped) {
            session.rollback();
        }
    }

    private boolean hasRowFilter() {
        return getSupportedPropertyDescriptors().contains(ReadProperties.ROW_FILTER);
    }

    @Override
    protected final @Nullable PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        return hasRowFilter() ? ReadProperties.filterValue(name) : null;
    }

    @Override
    protected final Collection<ValidationResult> customValidate(ValidationContext context) {
        List<ValidationResult> results = new ArrayList<>(
                hasRowFilter() ? ReadProperties.validate(context, seen) : LocationProperties.validate(context));
        results.addAll(validateOwn(context));
        return results;
    }

    /** Of the properties that only this processor has. */
    List<ValidationResult> validateOwn(ValidationContext context) {
        return List.of();
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        seen = null;
        return Verification.of(List.of("Find files", "Read schema", "Write"), report -> {
            if (preview(new Settings(context, attributes, StopSignal.NEVER), report) instanceof StructType columns) {
                seen = SeenColumns.of(context, columns);
            }
        });
    }

    /** NiFi also calls it for each processor of a flow that it loads. */
    @OnAdded
    public final void prepare() {
        Rehearsal.start();
    }

    /** The files may change while the processor runs. */
    @OnScheduled
    public final void forgetColumns() {
        seen = null;
    }
}
