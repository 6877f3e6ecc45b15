"""Every fix that jetdoctor can carry out. Any other id in a rule is advice."""

from jetdoctor.fixes.actions import cuda, desktop, docker, groups, memory, ollama, packages, power, rebuild

ACTIONS = {
    action.id: action
    for topic in (memory, ollama, groups, docker, cuda, desktop, power, packages, rebuild)
    for action in topic.ACTIONS
}
