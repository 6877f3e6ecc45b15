# Diagnose every board of an inventory. jetdoctor runs on the control node only; a board needs no Python.
#   ansible-playbook -i inventory deploy/ansible/jetdoctor.yml [--become]
- name: Diagnose Jetsons
  hosts: "{{ jetdoctor_hosts | default('all') }}"
  gather_facts: false
  vars:
    jetdoctor_command: jetdoctor
    jetdoctor_folder: "{{ lookup('ansible.builtin.env', 'PWD') or playbook_dir }}/jetdoctor-results"
    jetdoctor_ignore: []
    jetdoctor_fail_on_problems: true
    jetdoctor_check: "{{ jetdoctor_command }} check {{ jetdoctor_ignore | map('quote') | map('regex_replace', '^', '--ignore ') | join(' ') }}"
    jetdoctor_bundle: "{{ inventory_hostname }}.txt"
  module_defaults:
    ansible.builtin.command:
      chdir: "{{ jetdoctor_folder }}"
  # Nothing changes on a board, so --check has nothing to hold back.
  check_mode: false

  tasks:
    - name: Prepare the collector
      delegate_to: localhost
      become: false
      run_once: true
      block:
        - name: Make the results folder
          ansible.builtin.file:
            path: "{{ jetdoctor_folder }}"
            state: directory
            mode: "0700"
          changed_when: false

        - name: Write the collector script
          ansible.builtin.shell: "{{ jetdoctor_command }} collect --script > {{ jetdoctor_folder | quote }}/collect.sh"
          changed_when: false

    - name: Collect
      ansible.builtin.script:
        cmd: "{{ (jetdoctor_folder ~ '/collect.sh') | quote }} -o -"
        executable: sh
      register: jetdoctor_collected
      changed_when: false
      timeout: 300

    - name: Diagnose
      delegate_to: localhost
      become: false
      block:
        - name: Store the bundle
          ansible.builtin.copy:
            # A login script or sudo may speak first.
            content: "{{ jetdoctor_collected.stdout[jetdoctor_collected.stdout.find('jetdoctor-bundle '):] }}"
            dest: "{{ jetdoctor_folder }}/{{ jetdoctor_bundle }}"
            mode: "0600"
          diff: false
          changed_when: false

        - name: Check each board
          ansible.builtin.command: "{{ jetdoctor_check }} --one-line --bundle {{ jetdoctor_bundle | quote }}"
          register: jetdoctor_verdict
          changed_when: false
          failed_when: jetdoctor_verdict.rc not in [0, 1]

        - name: Group the boards by cause
          ansible.builtin.command: "{{ jetdoctor_check }} {{ ansible_play_hosts | map('regex_replace', '$', '.txt') | map('quote') | map('regex_replace', '^', '--bundle ') | join(' ') }}"
          register: jetdoctor_table
          run_once: true
          changed_when: false
          failed_when: jetdoctor_table.rc not in [0, 1]

        - name: Show the table
          ansible.builtin.debug:
            msg: "{{ jetdoctor_table.stdout_lines }}"
          run_once: true

    - name: Fail the boards that have a problem
      ansible.builtin.fail:
        msg: "{{ jetdoctor_verdict.stdout }}"
      when:
        - jetdoctor_verdict.rc != 0
        - jetdoctor_fail_on_problems | bool
