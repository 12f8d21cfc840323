//! The library's main calls, on the demo's documents.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use topicspace::{InferSettings, Model, Query, Run, Settings, demo, embed, fit};

/// As the binary has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn calls(criterion: &mut Criterion, size: usize) {
    let documents = demo::documents(size, 0);
    let run = Run::default();
    let settings = Settings::default();
    let documents = || documents.iter().cloned().map(Ok);
    let model = fit(documents(), &settings, &run).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let inference = InferSettings::default();
    let [file, page] = ["model", "page"].map(|name| folder.path().join(name));
    model.save(&file).unwrap();

    let mut group = criterion.benchmark_group(format!("{size} documents"));
    group.throughput(Throughput::Elements(size as u64));
    let mut time = |name: &str, call: &dyn Fn()| _ = group.bench_function(name, |it| it.iter(call));
    time("fit", &|| drop(fit(documents(), &settings, &run).unwrap()));
    time("embed", &|| drop(embed(documents(), &settings, &run).unwrap()));
    time("infer", &|| {
        let inferred = model.infer(documents(), &inference, &run).unwrap();
        inferred.for_each(|inferred| drop(inferred.unwrap()));
    });
    time("similar", &|| drop(model.similar_documents(Query::Text("soup"), 10, &run).unwrap()));
    time("report", &|| model.report("Demo", &page, &run).unwrap());
    time("save", &|| model.save(&file).unwrap());
    time("load", &|| drop(Model::load(&file).unwrap()));
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    [200, 5000].into_iter().for_each(|size| calls(&mut criterion, size));
    criterion.final_summary();
}
