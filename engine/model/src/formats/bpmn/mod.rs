//! BPMN 2.0 XML, with the extensions of Camunda 7, Flowable and Activiti, and Stepwell's own.

mod dialect;
mod read;
mod write;

pub use read::outline;
pub(super) use read::read;
pub use write::to_bpmn;

const BPMN_NAMESPACE: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";
const CAMUNDA_NAMESPACE: &str = "http://camunda.org/schema/1.0/bpmn";
const STEPWELL_NAMESPACE: &str = "urn:stepwell:bpmn:1";
